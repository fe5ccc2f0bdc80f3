import { Controls, MiniMap, ReactFlow } from '@xyflow/react';
import { type ReactNode, useState } from 'react';
import type { IssueCard } from '#contract/operations/dash';
import { edgesOf, edgeTypes } from './lines.js';
import { nodesOf, nodeTypes } from './nodes.js';
import { type Scene, useView } from './use-view.js';

interface CanvasProps extends Scene {
  issues: IssueCard[];
  fold: (epics: string[], isFolded: boolean) => void;
}

export function Canvas({ issues, fold, ...scene }: CanvasProps): ReactNode {
  const { layout, around } = scene;
  const view = useView(scene);
  const [pointedAt, setPointedAt] = useState<string>();
  const reveal = (id: string): void => {
    setPointedAt(id);
    view.reveal(id);
  };
  return (
    <ReactFlow
      nodes={nodesOf(layout, issues, { around, fold, reveal })}
      edges={edgesOf(layout, pointedAt)}
      {...{ nodeTypes, edgeTypes }}
      defaultViewport={view.first}
      onViewportChange={view.keep}
      onNodeMouseEnter={(_, { id }) => setPointedAt(id)}
      onNodeMouseLeave={() => setPointedAt(undefined)}
      onBlur={() => setPointedAt(undefined)}
      panOnScroll
      minZoom={0.1}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
    >
      <Controls showInteractive={false} fitViewOptions={{ maxZoom: 1, padding: 0.02 }} />
      <MiniMap pannable zoomable style={{ width: 120, height: 76 }} nodeClassName={({ className }) => className!} />
    </ReactFlow>
  );
}
