import '@xyflow/react/style.css';
import './graph.css';
import {
  Controls,
  type Edge,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  type Viewport,
} from '@xyflow/react';
import { type ReactNode, useMemo, useState } from 'react';
import { Link } from 'wouter';
import type { GraphEdge, GraphView, IssueCard } from '#contract/operations/dash';
import { useAnswer } from '../gateway/queries.js';
import { TextFilter, useParameter } from '../parts/filters.js';
import { PriorityIcon, StatusIcon } from '../parts/icons.js';
import { Loaded, Page } from '../parts/page.js';
import { counted } from '../parts/words.js';
import { issuePath, useViewer } from '../shell/viewer.js';
import { essentialEdges, nodeSize, type Point, positionsOf } from './layout.js';

type IssueNode = Node<{ issue: IssueCard }>;

const nodeTypes = { issue: IssueBox };
const margin = 24;
const readableZoom = 0.75;

export function GraphPage(): ReactNode {
  const { project } = useViewer();
  const typed = useParameter('around')[0]?.trim().toUpperCase();
  const around = typed && /^\d+$/.test(typed) ? `${project}-${typed}` : typed;
  const answer = useAnswer('dash_graph', { around }, { exact: true });
  const tools = (
    <div className="tools" role="search">
      <TextFilter name="around" label="Around an issue" />
    </div>
  );
  return (
    <Page title="Graph" tools={tools} fills>
      <Loaded answer={answer}>
        {(graph) =>
          graph.issues.length === 0 ? (
            <p className="empty">No open issue waits on another.</p>
          ) : (
            <Drawing key={around} graph={graph} around={around} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Drawing({ graph, around }: { graph: GraphView; around: string | undefined }): ReactNode {
  const { issues, criticalPath } = graph;
  const identifiers = issues.map(({ identifier }) => identifier);
  const links = useMemo(() => essentialEdges(graph.edges), [graph.edges]);
  const positions = useMemo(() => positionsOf(identifiers, links), [identifiers.join(), links]);
  const [nodes, edges] = useMemo(() => {
    const nodes = issues.map((issue): IssueNode => {
      const { identifier: id } = issue;
      const className = [criticalPath.includes(id) && 'critical', id === around && 'centre'].filter(Boolean).join(' ');
      return {
        id,
        type: 'issue',
        position: positions.get(id)!,
        data: { issue },
        className,
        ...nodeSize,
        measured: nodeSize,
      };
    });
    return [nodes, edgesOf(links, criticalPath)];
  }, [issues, criticalPath, links, positions, around]);
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const wanted = (around ? [around] : criticalPath.slice(0, 9)).flatMap((id) => positions.get(id) ?? []);
  const focus = wanted.sort((a, b) => a.x - b.x)[wanted.length >> 1] ?? { x: 0, y: 0 };
  const path = graph.criticalPathOf === 'backlog' ? 'Critical path' : 'Longest chain shown';

  return (
    <>
      <ul className="legend">
        <li className="critical">
          {path}: {counted(criticalPath.length, 'issue')}
        </li>
        <li className="blocks">Blocks</li>
        <li className="child">Child of</li>
        <li className="overlap">Same files</li>
        {graph.partial && <li>Showing {issues.length} issues; name one to see what is around it.</li>}
      </ul>
      <div className="drawing" ref={setFrame}>
        {frame && (
          <ReactFlow
            {...{ nodes, edges, nodeTypes }}
            defaultViewport={firstView(frame, [...positions.values()], focus)}
            panOnScroll
            minZoom={0.1}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            defaultMarkerColor="var(--line-strong)"
          >
            <Controls showInteractive={false} fitViewOptions={{ maxZoom: 1 }} />
          </ReactFlow>
        )}
      </div>
    </>
  );
}

/** All of the drawing where that is readable. Otherwise the issue asked for, or the start of the critical path. */
function firstView({ clientWidth, clientHeight }: HTMLElement, corners: Point[], focus: Point): Viewport {
  const width = Math.max(...corners.map(({ x }) => x)) + nodeSize.width;
  const height = Math.max(...corners.map(({ y }) => y)) + nodeSize.height;
  const fitting = Math.min((clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height);
  const zoom = Math.min(1, Math.max(readableZoom, fitting));
  const offset = (room: number, size: number, wanted: number): number =>
    size * zoom <= room ? (room - size * zoom) / 2 : Math.min(margin, Math.max(room - margin - size * zoom, wanted));
  return {
    x: offset(clientWidth, width, clientWidth / 2 - zoom * (focus.x + nodeSize.width / 2)),
    y: offset(clientHeight, height, clientHeight / 2 - zoom * focus.y),
    zoom,
  };
}

function edgesOf(edges: GraphEdge[], criticalPath: string[]): Edge[] {
  return edges.map(({ from, to, type }) => {
    const place = criticalPath.indexOf(from);
    const isCritical = type !== 'overlap' && place >= 0 && criticalPath[place + 1] === to;
    const color = isCritical ? 'var(--accent)' : 'var(--line-strong)';
    return {
      id: `${from} ${type} ${to}`,
      source: from,
      target: to,
      className: isCritical ? `${type} critical` : type,
      ariaLabel: `${from} ${{ blocks: 'blocks', child: 'is a child of', overlap: 'overlaps' }[type]} ${to}`,
      ...(type !== 'overlap' && { markerEnd: { type: MarkerType.ArrowClosed, color } }),
    };
  });
}

function IssueBox({ data: { issue } }: NodeProps<IssueNode>): ReactNode {
  return (
    <Link className="issue-link issue-box nopan" href={issuePath(issue.identifier)} title={issue.title}>
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <span className="card-line">
        <StatusIcon status={issue.status} />
        <span className="identifier">{issue.identifier}</span>
        <span className="muted clip">{issue.holder?.member}</span>
        <PriorityIcon priority={issue.effectivePriority} />
      </span>
      <bdi className="clip">{issue.title}</bdi>
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </Link>
  );
}
