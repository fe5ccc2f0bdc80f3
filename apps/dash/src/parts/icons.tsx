import type { ReactNode } from 'react';
import type { EffectivePriority, Status } from '#contract/vocabulary';
import { capitalized, statusNames } from './words.js';

const paths = {
  inbox: 'M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14',
  agents: 'M3 5.5h10v7.5H3zM8 5.5V2.5M6 8.7v1M10 8.7v1M1 8.5v2M15 8.5v2',
  queue: 'M2.5 4h11M2.5 8h8M2.5 12h5',
  board: 'M2 3h3v10H2zM6.5 3h3v6h-3zM11 3h3v8h-3z',
  graph: 'M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5',
  landing: 'M4 2v12M4 4c0 3.5 3 5 6.5 5M10.5 7.5h3v3h-3z',
  activity: 'M1.5 8h3l2-5 3 10 2-5h3',
  settings: 'M2 4.5h12M2 11.5h12M10.5 2.5v4M5.5 9.5v4',
  plus: 'M8 3v10M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3',
  check: 'M3 8.5l3.5 3.5L13 4.5',
};

export function Icon({ name }: { name: keyof typeof paths }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden>
      <path d={paths[name]} />
    </svg>
  );
}

const statusMarks: Record<Status, ReactNode> = {
  todo: null,
  doing: <path d="M8 4.5a3.5 3.5 0 0 1 0 7z" className="solid" />,
  review: <path d="M8 4.5A3.5 3.5 0 1 1 4.5 8H8z" className="solid" />,
  blocked: <path d="M6.5 6v4M9.5 6v4" />,
  done: <path d="M5.3 8.2l1.9 1.9 3.5-4" />,
  canceled: <path d="M6 6l4 4M10 6l-4 4" />,
};

export function StatusIcon({ status }: { status: Status }): ReactNode {
  return (
    <svg className={`icon status-${status}`} viewBox="0 0 16 16" role="img" aria-label={statusNames[status]}>
      <title>{statusNames[status]}</title>
      <circle cx="8" cy="8" r="6" />
      {statusMarks[status]}
    </svg>
  );
}

const barsOf: Partial<Record<EffectivePriority, number>> = { none: 0, low: 1, medium: 2, high: 3 };

export function PriorityIcon({ priority }: { priority: EffectivePriority }): ReactNode {
  const bars = barsOf[priority];
  const name = `Priority: ${capitalized(priority)}`;
  return (
    <svg className={`icon priority-${priority}`} viewBox="0 0 16 16" role="img" aria-label={name}>
      <title>{name}</title>
      {bars === undefined ? (
        <>
          <rect x="1.5" y="1.5" width="13" height="13" rx="3" className="solid" />
          <path d={priority === 'urgent' ? 'M8 4.5v4M8 11.3v.1' : 'M8 4.5V8.5l2.5 1.5'} className="cutout" />
        </>
      ) : (
        [5, 8, 11].map((height, index) => (
          <rect
            key={height}
            {...{ x: 2 + 4.5 * index, y: 13.5 - height, width: 3, height, rx: 1 }}
            className="solid"
            opacity={index < bars ? 1 : 0.25}
          />
        ))
      )}
    </svg>
  );
}
