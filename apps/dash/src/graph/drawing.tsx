import { type ReactNode, useMemo, useState } from 'react';
import type { GraphView } from '#contract/operations/dash';
import { useDraft } from '../parts/drafts.js';
import { Loaded } from '../parts/page.js';
import { counted } from '../parts/words.js';
import { Canvas } from './canvas.js';
import { hasMany, lineageIn, sketchOf } from './sketch.js';
import { useLayout } from './use-layout.js';

interface DrawingProps {
  graph: GraphView;
  around: string | undefined;
  /** Under which the zoom and the folds are kept. */
  name: string;
}

export function Drawing({ graph, around, name }: DrawingProps): ReactNode {
  const keptFolds = useDraft<Record<string, boolean>>(`${name} folds`);
  const [folds, setFolds] = useState(keptFolds.read() ?? {});
  const [startsFolded] = useState(hasMany(graph));
  const sketch = useMemo(() => {
    const needed = around ? lineageIn(graph)(around) : [];
    return sketchOf(graph, (epic) => folds[epic] ?? (startsFolded && !needed.includes(epic)));
  }, [graph, around, folds, startsFolded]);
  const layout = useLayout(sketch);
  const [frame, setFrame] = useState<HTMLElement | null>(null);

  const fold = (epics: string[], isFolded: boolean): void => {
    const next = { ...folds, ...Object.fromEntries(epics.map((epic) => [epic, isFolded])) };
    keptFolds.write(next);
    setFolds(next);
  };
  const epics = graph.edges.filter(({ type }) => type === 'child').map(({ to }) => to);
  const hasFolded = sketch.cards.some(({ epic }) => epic?.isFolded);

  return (
    <>
      <div className="legend">
        <Legend graph={graph} />
        {epics.length > 0 && (
          <button className="quiet" onClick={() => fold(epics, !hasFolded)}>
            {hasFolded ? 'Unfold all' : 'Fold all'}
          </button>
        )}
      </div>
      <div className="drawing" ref={setFrame}>
        <Loaded answer={layout}>
          {(layout) => frame && <Canvas issues={graph.issues} {...{ around, name, layout, fold, frame }} />}
        </Loaded>
      </div>
    </>
  );
}

function Legend({ graph: { issues, criticalPath, criticalPathOf, partial } }: { graph: GraphView }): ReactNode {
  return (
    <ul>
      <li>
        {partial
          ? `Showing ${issues.length} issues; name one to see what is around it.`
          : counted(issues.length, 'issue')}
      </li>
      <li className="blocks">Blocks the one below</li>
      {criticalPath.length > 0 && (
        <li className="critical">
          {criticalPathOf === 'backlog' ? 'Critical path' : 'Longest chain shown'}:{' '}
          {counted(criticalPath.length, 'issue')}
        </li>
      )}
      <li className="overlap">Same files</li>
    </ul>
  );
}
