import type { Edge, EdgeProps } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { Layout, Point } from './layout.js';

type Routed = Edge<{ route: Point[]; hasArrow: boolean }>;

const cornerRadius = 7;

export const edgeTypes = { routed: RoutedLine };

/** The lines of the node that is pointed at stand out. */
export function edgesOf({ lines }: Layout, pointedAt: string | undefined): Routed[] {
  return lines.map(({ from, to, type, isCritical, route }) => {
    const isLit = from === pointedAt || to === pointedAt;
    return {
      id: `${from} ${to}`,
      type: 'routed',
      source: from,
      target: to,
      className: [type, isCritical && 'critical', isLit && 'lit'].filter(Boolean).join(' '),
      ariaLabel: type === 'blocks' ? `${from} blocks ${to}` : `${from} shares files`,
      data: { route, hasArrow: type === 'blocks' },
    };
  });
}

function RoutedLine({ data }: EdgeProps<Routed>): ReactNode {
  const { route, hasArrow } = data!;
  const { x, y } = route.at(-1)!;
  // Folded epics can wait on each other, and then one line runs upwards.
  const back = route.at(-2)!.y < y ? -6 : 6;
  return (
    <>
      <path className="route" d={rounded(route)} />
      {hasArrow && <path className="arrow" d={`M${x} ${y}l-3.5 ${back}h7z`} />}
    </>
  );
}

function rounded(route: Point[]): string {
  const towards = (from: Point, to: Point): string => {
    const share = Math.min(0.5, cornerRadius / Math.hypot(to.x - from.x, to.y - from.y));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const steps = route.map((point, index) => {
    const before = route[index - 1];
    const after = route[index + 1];
    const here = `${point.x} ${point.y}`;
    if (!before) return `M${here}`;
    return after ? `L${towards(point, before)}Q${here} ${towards(point, after)}` : `L${here}`;
  });
  return steps.join('');
}
