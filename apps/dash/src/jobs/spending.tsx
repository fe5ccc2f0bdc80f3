import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { runtimeTitle } from '#contract/runtimes';
import { costOf, type Spending, tokensOf } from '#contract/spending';
import { useAnswer } from '../gateway/queries.js';
import { Section, Table } from '../parts/page.js';
import { issuePath } from '../shell/viewer.js';
import './jobs.css';

/** What runners' workers and reviewers used. Nothing, where none has run. */
export function SpendingSection({ since }: { since: string }): ReactNode {
  const report = useAnswer('spending', { since }, { source: 'timer' }).data;
  if (!report?.issueCount) return null;
  const { total, byRuntime, byMember, byIssue, issueCount } = report;
  return (
    <Section title="Tokens and cost" aside={<span className="muted">{summaryOf(total)}</span>}>
      <div className="spending">
        <SpendingTable by="Runtime" rows={byRuntime} name={({ runtime }) => runtimeTitle(runtime)} />
        <SpendingTable by="Member" rows={byMember} name={({ member }) => member} />
        <SpendingTable
          by="Issue"
          rows={byIssue}
          name={({ identifier }) => <Link href={issuePath(identifier)}>{identifier}</Link>}
        />
        {issueCount > byIssue.length && (
          <p className="muted">
            The {byIssue.length} issues with the most tokens, of {issueCount.toLocaleString()}.
          </p>
        )}
      </div>
    </Section>
  );
}

export function IssueSpending({ identifier }: { identifier: string }): ReactNode {
  const report = useAnswer('spending', { identifier }).data;
  return report?.issueCount ? <p className="muted">{summaryOf(report.total)}</p> : null;
}

function summaryOf(total: Spending): string {
  return `Rounds: ${total.rounds} · Reviews: ${total.reviews} · Tokens: ${tokensOf(total)} · Cost: ${costOf(total)}`;
}

function SpendingTable<Row extends Spending>(props: {
  by: string;
  rows: Row[];
  name: (row: Row) => ReactNode;
}): ReactNode {
  const { by, rows, name } = props;
  return (
    <Table label={`Tokens and cost by ${by.toLowerCase()}`} heads={[by, 'Rounds', 'Reviews', 'Tokens', 'Cost']}>
      {rows.map((row, index) => (
        <tr key={index}>
          <td>{name(row)}</td>
          <td>{row.rounds.toLocaleString()}</td>
          <td>{row.reviews.toLocaleString()}</td>
          <td className={row.tokens === null ? 'muted' : undefined}>{tokensOf(row)}</td>
          <td className={row.costUsd === null ? 'muted' : undefined}>{costOf(row)}</td>
        </tr>
      ))}
    </Table>
  );
}
