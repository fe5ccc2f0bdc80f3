import type { ReactNode } from 'react';
import { Sentence } from '../parts/issue-parts.js';
import { localTime } from '../parts/time.js';

/** A lasting fault of a channel or a connection. */
export function Trouble({ problem, since }: { problem: string; since: string | null }): ReactNode {
  return (
    <p className="problem">
      {since && `Since ${localTime(since)}: `}
      <Sentence text={problem} />
    </p>
  );
}
