import type { ReactNode } from 'react';
import type { PullRequestInfo } from '#contract/pull-requests';

/** It leads a sentence. Nothing, until the forge has opened the pull request. */
export function PullRequestLink({ url, number }: PullRequestInfo): ReactNode {
  if (!url || !/^https?:/.test(url)) return null;
  return (
    <>
      <a className="inline" href={url} target="_blank" rel="noreferrer">
        #{number} on {new URL(url).host}
      </a>
      :
    </>
  );
}
