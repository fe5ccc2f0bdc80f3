import { Fragment, type ReactNode } from 'react';
import type { PastIssueView } from '#contract/operations/dash';
import type { Preview } from '#contract/operations/previews';
import { runtimeTitle } from '#contract/runtimes';
import { waitInWords } from '#contract/vocabulary';
import { Copyable } from '../parts/copyable.js';
import { PriorityIcon, StatusIcon } from '../parts/icons.js';
import { Labels, Sentence } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { localTime } from '../parts/time.js';
import { capitalized, sessionName, statusNames } from '../parts/words.js';

export function Facts({
  shown: { issue, holder },
  reopen,
  previews,
}: {
  shown: PastIssueView;
  reopen: string | null;
  previews?: Preview[];
}): ReactNode {
  const { priority, effectivePriority } = issue;
  const facts: Record<string, ReactNode> = {
    Status: (
      <>
        <StatusIcon status={issue.status} />{' '}
        {issue.waitingFor ? capitalized(waitInWords[issue.waitingFor]) : statusNames[issue.status]}
      </>
    ),
    Priority: (
      <>
        <PriorityIcon priority={effectivePriority} /> {capitalized(effectivePriority)}
        {effectivePriority !== priority && <span className="muted">raised from {priority}</span>}
      </>
    ),
    Lane: issue.assignee ?? 'Shared pool',
    'Done by': !issue.work && 'A person',
    Holder: holder && `${holder.member}'s session ${sessionName(holder.session)}`,
    'Runs in': [holder?.runtime && runtimeTitle(holder.runtime), holder?.machine].filter(Boolean).join(' on '),
    'Lease ends': holder && localTime(holder.claimExpiresAt),
    Reopen: reopen && <Copyable text={reopen} />,
    Due: issue.dueAt && localTime(issue.dueAt),
    Labels: issue.labels.length > 0 && <Labels labels={issue.labels} />,
    'Blocked by': issue.blockedBy.length > 0 && (
      <span>
        <Sentence text={issue.blockedBy.slice(0, 50).join(', ') + (issue.blockedBy.length > 50 ? '…' : '')} />
      </span>
    ),
    Touches: issue.touches.length > 0 && issue.touches.map((path) => <code key={path}>{path}</code>),
    Repository: issue.repository && <code>{issue.repository}</code>,
    Branch: <code>{issue.branch}</code>,
    Preview: previews?.map(({ url, commit, machine, startedAt }) => (
      <div key={url + startedAt}>
        <a className="inline" href={url} target="_blank" rel="noreferrer">
          {url}
        </a>
        <div className="muted">
          {commit.slice(0, 7)}
          {machine && ` on ${machine}`}
        </div>
      </div>
    )),
    Source: issue.source && `${issue.source.format} ${issue.source.id}`,
    Forge: issue.forgeIssue && (
      <a className="inline" href={issue.forgeIssue.url} target="_blank" rel="noopener noreferrer">
        {issue.forgeIssue.repo}#{issue.forgeIssue.number}
      </a>
    ),
    Created: localTime(issue.createdAt),
  };
  return (
    <Section title="Details">
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, value]) => Boolean(value))
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
    </Section>
  );
}
