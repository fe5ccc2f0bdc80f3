import { type ReactNode, useEffect, useRef } from 'react';
import { useSearchParams } from 'wouter';
import { type WaitingFor, waitInWords } from '#contract/vocabulary';
import { useAnswer } from '../gateway/queries.js';
import { capitalized } from './words.js';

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
  list,
}: {
  name: string;
  label: string;
  type?: string;
  /** The id of a list of suggestions. */
  list?: string;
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
      {...{ type, list, onChange, onBlur }}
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
  /** Another filter, whose value means nothing after a new choice here. */
  resets?: string;
}

export function ChoiceFilter({ name, label, any, choices, resets }: ChoiceProps): ReactNode {
  const [value = '', set] = useParameter(name);
  const [, setOther] = useParameter(resets ?? name);
  const choose = (chosen: string): void => {
    if (resets) setOther('');
    set(chosen);
  };
  return (
    <select aria-label={label} value={value} onChange={(event) => choose(event.target.value)}>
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

/** Those who can have a lane, and agents. */
export function useWorkerNames(): string[] {
  const members = useAnswer('list_members', {}, { source: 'directory' }).data?.members ?? [];
  return members.filter(({ role }) => role !== 'auditor').map(({ name }) => name);
}

export const asChoices = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, name]));

const waitChoices = Object.fromEntries(Object.entries(waitInWords).map(([name, words]) => [name, capitalized(words)]));

export function IssueFilters({ children }: { children?: ReactNode }): ReactNode {
  const { labels = [], repositories = [] } = useAnswer('dash_filters', {}, { source: 'timer' }).data ?? {};
  const [repository] = useParameter('repository');
  return (
    <div className="tools" role="search">
      <TextFilter name="query" label="Search" />
      <TextFilter name="label" label="Label" list="known-labels" />
      <datalist id="known-labels">
        {labels.map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
      <ChoiceFilter name="assignee" label="Lane" any="Any lane" choices={asChoices(useWorkerNames())} />
      {(repository ?? repositories[0]) && (
        <ChoiceFilter name="repository" label="Repository" any="Any repository" choices={asChoices(repositories)} />
      )}
      <ChoiceFilter name="waitingFor" label="Waits for" any="Any wait" choices={waitChoices} />
      {children}
    </div>
  );
}

type IssueFilter = Partial<Record<'query' | 'label' | 'assignee' | 'repository', string> & { waitingFor: WaitingFor }>;

export function useIssueFilter(): IssueFilter {
  return {
    query: useParameter('query')[0],
    label: useParameter('label')[0],
    assignee: useParameter('assignee')[0],
    repository: useParameter('repository')[0],
    waitingFor: useParameter('waitingFor')[0] as WaitingFor | undefined,
  };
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
