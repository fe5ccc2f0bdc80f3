import { type ReactNode, useEffect, useRef } from 'react';
import { useSearchParams } from 'wouter';
import { useAnswer } from '../gateway/queries.js';

const typingPauseMs = 200;

/** A value that lives in the URL's query. Empty and absent are the same. */
export function useParameter(name: string): [string | undefined, (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(location.search);
    if (value === '') next.delete(name);
    else next.set(name, value);
    setParameters(next, { replace: true });
  };
  return [parameters.get(name) || undefined, set];
}

export function TextFilter({
  name,
  label,
  type = 'search',
}: {
  name: string;
  label: string;
  type?: string;
}): ReactNode {
  const [value = '', set] = useParameter(name);
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  useEffect(() => {
    if (document.activeElement !== input.current) input.current!.value = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  // At once when the focus leaves, so that the text is in the URL before a click leads elsewhere.
  const onBlur = (): void => {
    clearTimeout(timer.current);
    if (input.current!.value !== value) set(input.current!.value);
  };
  const onChange = (): void => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => set(input.current!.value), typingPauseMs);
  };
  return (
    <input
      ref={input}
      className={`filter-${name}`}
      {...{ type, onChange, onBlur }}
      aria-label={label}
      placeholder={label}
    />
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  /** What no choice means. */
  any: string;
  choices: Record<string, string>;
}

export function ChoiceFilter({ name, label, any, choices }: ChoiceProps): ReactNode {
  const [value = '', set] = useParameter(name);
  return (
    <select aria-label={label} value={value} onChange={(event) => set(event.target.value)}>
      <option value="">{any}</option>
      {Object.entries({ ...(value && { [value]: value }), ...choices }).map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function useMemberNames(): string[] {
  return useAnswer('list_members', {}, { source: 'directory' }).data?.members.map(({ name }) => name) ?? [];
}

export const asChoices = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, name]));

export function IssueFilters({ children }: { children?: ReactNode }): ReactNode {
  return (
    <div className="tools" role="search">
      <TextFilter name="query" label="Search" />
      <TextFilter name="label" label="Label" />
      <ChoiceFilter name="assignee" label="Lane" any="Any lane" choices={asChoices(useMemberNames())} />
      {children}
    </div>
  );
}

export function useIssueFilter(): Record<'query' | 'label' | 'assignee', string | undefined> {
  return { query: useParameter('query')[0], label: useParameter('label')[0], assignee: useParameter('assignee')[0] };
}

export function PartialNote({ when }: { when: boolean }): ReactNode {
  return when && <p className="note">Only the oldest 1,000 matches of each status are counted. Narrow the filter.</p>;
}

const maxLimit = 500;

export function ShowMore(props: { shown: number; total: number; onMore: (limit: number) => void }): ReactNode {
  const { shown, total, onMore } = props;
  if (shown >= total) return null;
  if (shown >= maxLimit) return <p className="more muted">Search to find the others.</p>;
  return (
    <button className="more quiet" onClick={() => onMore(Math.min(maxLimit, shown + 100))}>
      Show more
    </button>
  );
}
