import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { IssueMention } from '#contract/results';
import { issuePath, useViewer } from '../shell/viewer.js';
import { StatusIcon } from './icons.js';
import { withLocalTimes } from './time.js';

export function IssueLink({ issue }: { issue: IssueMention }): ReactNode {
  return (
    <Link className="issue-link" href={issuePath(issue.identifier)}>
      <StatusIcon status={issue.status} />
      <span className="identifier">{issue.identifier}</span>
      <bdi className="clip" title={issue.title}>
        {issue.title}
      </bdi>
    </Link>
  );
}

export function Labels({ labels }: { labels: string[] }): ReactNode {
  const { project } = useViewer();
  return labels.map((label) => (
    <Link key={label} className="chip" href={`/p/${project}/queue?${new URLSearchParams({ label })}`} draggable={false}>
      {label}
    </Link>
  ));
}

/** One of the server's sentences, in which this project's identifiers are links, and commands are code. */
export function Sentence({ text }: { text: string }): ReactNode {
  const { project } = useViewer();
  // The server quotes a parking reason or a question as JSON, whose escapes read badly.
  const unescaped = text.replace(
    /(?<=parked: |an answer to )"((?:[^"\\]|\\.)*)"\./g,
    (_, reason: string) => `“${reason.replace(/\\n/g, ' ').replace(/\\(["\\])/g, '$1')}”`,
  );
  // A quoted text that turns the direction of writing would turn the rest of the sentence with it.
  return withLocalTimes(unescaped.replace(/[\u202a-\u202e\u2066-\u2069]/g, ''))
    .split(new RegExp(`(\`dibs [^\`]+\`|\\b${project}-\\d+\\b)`))
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : part.startsWith('`') ? (
        <code key={index}>{part.slice(1, -1)}</code>
      ) : (
        <Link key={index} className="inline" href={issuePath(part)}>
          {part}
        </Link>
      ),
    );
}
