import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { IssueCard } from '#contract/operations/dash';
import { Icon, PriorityIcon, StatusIcon } from '../parts/icons.js';
import { counted } from '../parts/words.js';
import { issuePath } from '../shell/viewer.js';
import type { Box, Layout } from './layout.js';
import type { Card } from './sketch.js';

interface Steering {
  around: string | undefined;
  fold: (epics: string[], isFolded: boolean) => void;
  /** Brings a card into view. */
  reveal: (id: string) => void;
}

type IssueNode = Node<{ issue: IssueCard; epic: Card['epic']; steering: Steering }>;
type FilesNode = Node<{ paths: string[]; issues: string[] }>;

export const nodeTypes = { issue: IssueBox, files: FilesBox, frame: () => null };

/** Cards are in reading order, which Tab, `j` and `k` follow. */
export function nodesOf({ cards, files }: Layout, issues: IssueCard[], steering: Steering): Node[] {
  const at = ({ x, y, width, height }: Box): Pick<Node, 'position' | 'width' | 'height' | 'measured'> => ({
    position: { x, y },
    width,
    height,
    measured: { width, height },
  });
  const frames = cards.flatMap(({ id, frame }) =>
    frame ? { id: `frame ${id}`, type: 'frame', className: 'frame', zIndex: -1, data: {}, ...at(frame) } : [],
  );
  const boxes = cards
    .toSorted((a, b) => a.box.y - b.box.y || a.box.x - b.box.x)
    .flatMap(({ id, box, epic, isCritical }): IssueNode[] => {
      // The layout can be a moment older than the issues.
      const issue = issues.find(({ identifier }) => identifier === id);
      const kinds = [
        isCritical && 'critical',
        id === steering.around && 'centre',
        epic && (epic.isFolded ? 'folded' : 'unfolded'),
      ];
      const className = kinds.filter(Boolean).join(' ');
      return issue ? [{ id, type: 'issue', className, data: { issue, epic, steering }, ...at(box) }] : [];
    });
  const labels = files.map(({ id, box, paths, issues }): FilesNode => {
    return { id, type: 'files', className: 'overlap', data: { paths, issues }, ...at(box) };
  });
  return [...frames, ...boxes, ...labels];
}

/** React Flow draws no line to a node without these, though the layout says where each line ends. */
const handles = (
  <>
    <Handle type="target" position={Position.Top} isConnectable={false} />
    <Handle type="source" position={Position.Bottom} isConnectable={false} />
  </>
);

function IssueBox({ id, data: { issue, epic, steering } }: NodeProps<IssueNode>): ReactNode {
  return (
    <div className="issue-box" onFocus={({ target }) => target.matches(':focus-visible') && steering.reveal(id)}>
      <Link className="issue-link" href={issuePath(id)} title={issue.title}>
        <span className="card-line">
          <StatusIcon status={issue.status} />
          <span className="identifier">{id}</span>
          <PriorityIcon priority={issue.effectivePriority} />
          {!epic && <span className="muted clip">{issue.holder?.member}</span>}
        </span>
        <bdi>{issue.title}</bdi>
      </Link>
      <span className="box-tools">
        <Link
          className="around"
          href={`${location.pathname}?around=${id}`}
          aria-label={`Around ${id}`}
          title="Around this issue"
        >
          <Icon name="graph" />
        </Link>
        {epic && (
          <button
            aria-expanded={!epic.isFolded}
            aria-label={`${counted(epic.size, 'issue')} under ${id}`}
            onClick={() => steering.fold([id], !epic.isFolded)}
          >
            {epic.isFolded ? '+' : '−'}
            {epic.size}
          </button>
        )}
      </span>
      {handles}
    </div>
  );
}

function FilesBox({ data: { paths, issues } }: NodeProps<FilesNode>): ReactNode {
  const words = `${issues[0]} overlaps ${issues.slice(1).join(', ')} at ${paths.join(', ')}`;
  return (
    <div className="files-box" role="img" aria-label={words} title={words}>
      {paths.map((path) => (
        <code key={path} className="clip">
          <bdi>{path}</bdi>
        </code>
      ))}
      {handles}
    </div>
  );
}
