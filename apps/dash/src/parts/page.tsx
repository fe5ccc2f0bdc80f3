import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { Refusal } from '#contract/refusal';
import { useInboxCount } from '../inbox/count.js';
import { useViewer } from '../shell/viewer.js';
import { Problem } from './form.js';

interface PageProps {
  title: string;
  tools?: ReactNode;
  /** The content fills the window and scrolls by itself. */
  fills?: boolean;
  children: ReactNode;
}

export function Page({ title, tools, fills, children }: PageProps): ReactNode {
  const { project = 'Dibs' } = useViewer();
  const count = useInboxCount().data;
  useEffect(
    () => void (document.title = `${count ? `(${count}) ` : ''}${title} · ${project}`),
    [count, title, project],
  );
  return (
    <>
      <div className="page-head">
        <h1>{title}</h1>
        {tools}
      </div>
      <div className={fills ? 'page fills' : 'page'}>{children}</div>
    </>
  );
}

/** An answer that has come stays while a later one fails, and so does every form inside it. */
export function Loaded<Data>(props: { answer: UseQueryResult<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error } = props.answer;
  if (data === undefined) return error ? <Problem message={error.message} /> : <p className="loading">Loading…</p>;
  const hasBanner = error instanceof Refusal && (error.code === 'UNAUTHORIZED' || 'isUnreachable' in error.facts);
  return (
    <>
      {error && !hasBanner && <Problem message={`This may be out of date. ${error.message}`} />}
      {props.children(data)}
    </>
  );
}

interface SectionProps {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, count, aside, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title}>
      <div className="section-head">
        <h2>{title}</h2>
        {count !== undefined && <span className="muted">{count.toLocaleString()}</span>}
        {aside && <div className="aside">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

export function Table({ label, heads, children }: { label: string; heads: string[]; children: ReactNode }): ReactNode {
  return (
    <div className="panel table" tabIndex={0} role="group" aria-label={label}>
      <table>
        <thead>
          <tr>{heads.map((head) => (head ? <th key={head}>{head}</th> : <td key={head} />))}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
