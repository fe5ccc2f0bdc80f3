import type { ReactNode } from 'react';
import type { IssueView } from '#contract/operations/dash';
import { useAnswer } from '../gateway/queries.js';
import { GateResults } from '../jobs/job-parts.js';
import { Sentence } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { PullRequestLink } from '../parts/pull-request-link.js';

const isSame = (one: string, other: string): boolean => one.startsWith(other) || other.startsWith(one);

/** What speaks for a commit besides its code: its gates, previews and pull request. */
export function Evidence({ view, commit }: { view: IssueView; commit: string | null | undefined }): ReactNode {
  const { issue, previews, pullRequest } = view;
  const job = useAnswer('get_job', { identifier: issue.identifier }, { exact: true }).data?.job;
  const results = job?.results.filter((result) => commit && result.commit && isSame(result.commit, commit)) ?? [];
  return (
    <>
      <Section title="Gates">
        {results.length > 0 ? (
          <GateResults results={results} />
        ) : (
          <p className="muted">No runner has checked this commit.</p>
        )}
      </Section>
      {previews && (
        <Section title="Preview">
          {previews.map((preview) => (
            <p key={preview.url + preview.startedAt}>
              <a className="inline" href={preview.url} target="_blank" rel="noreferrer">
                {preview.url}
              </a>{' '}
              {preview.machine && <span className="muted">on {preview.machine} </span>}
              {commit && !isSame(preview.commit, commit) && (
                <span className="omitted">It runs another commit, {preview.commit.slice(0, 8)}.</span>
              )}
            </p>
          ))}
        </Section>
      )}
      {pullRequest && (
        <Section title="Pull request">
          <p>
            <PullRequestLink {...pullRequest} /> <Sentence text={pullRequest.message} />
          </p>
        </Section>
      )}
    </>
  );
}
