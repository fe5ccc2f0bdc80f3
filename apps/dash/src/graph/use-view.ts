import { useReactFlow, type Viewport } from '@xyflow/react';
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { useDraft } from '../parts/drafts.js';
import type { Box, Layout } from './layout.js';

const margin = 8;
/** Titles are then about 10 pixels high, which is worth it only to see the whole. */
const leastZoom = 0.68;
const easyZoom = 0.85;

export interface Scene {
  layout: Layout;
  around: string | undefined;
  frame: HTMLElement;
  /** Under which the view is kept. */
  name: string;
}

interface View {
  first: Viewport;
  keep: (viewport: Viewport) => void;
  /** Brings a card into the frame. */
  reveal: (id: string) => void;
}

/** Which part of the drawing shows. It follows the drawing until someone moves it, and then stays where they left it. */
export function useView(scene: Scene): View {
  const { layout, frame, name } = scene;
  const flow = useReactFlow();
  const kept = useDraft<Viewport>(`${name} view`);
  const [first] = useState(() => {
    const viewport = kept.read();
    return viewport && showsAny(scene, viewport) ? viewport : fitted(scene);
  });
  const automatic = useRef(first);
  const drawn = useRef(layout);

  useLayoutEffect(() => {
    const before = drawn.current;
    if (before === layout) return;
    drawn.current = layout;
    const viewport = flow.getViewport();
    const refolded = layout.cards.flatMap((card) => {
      const old = before.cards.find(({ id }) => id === card.id);
      return old?.epic && card.epic && old.epic.isFolded !== card.epic.isFolded ? { from: old.box, to: card.box } : [];
    });
    // One epic stays under the pointer that folded it.
    if (refolded.length === 1) return void flow.setViewport(following(viewport, refolded[0]!));
    if (refolded.length === 0 && kept.read() && showsAny(scene, viewport)) return;
    kept.write(undefined);
    void flow.setViewport((automatic.current = fitted(scene)));
  });

  // A phone may be turned, or a window resized.
  const refit = useEffectEvent(() => {
    if (!kept.read()) void flow.setViewport((automatic.current = fitted(scene)));
  });
  useEffect(() => {
    const observer = new ResizeObserver(() => refit());
    observer.observe(frame);
    return () => observer.disconnect();
  }, [frame]);

  return {
    first,
    keep(viewport) {
      const { x, y, zoom } = automatic.current;
      if (viewport.x !== x || viewport.y !== y || viewport.zoom !== zoom) kept.write(viewport);
    },
    reveal(id) {
      const { box } = layout.cards.find((card) => card.id === id)!;
      if (isInView(frame, flow.getViewport(), box)) return;
      void flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom: flow.getZoom() });
    },
  };
}

/** All of the drawing where that is readable. Otherwise the issue asked for, or the start of the critical path. */
function fitted({ frame: { clientWidth, clientHeight }, layout: { width, height, cards }, around }: Scene): Viewport {
  const fromTop = cards.toSorted((a, b) => a.box.y - b.box.y);
  const { box } = cards.find(({ id }) => id === around) ?? fromTop.find(({ isCritical }) => isCritical) ?? fromTop[0]!;
  const fitting = Math.min((clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height);
  const zoom = fitting < leastZoom ? easyZoom : Math.min(1, fitting);
  const offset = (room: number, size: number, middle: number): number =>
    size * zoom <= room
      ? (room - size * zoom) / 2
      : Math.min(margin, Math.max(room - margin - size * zoom, room / 2 - middle * zoom));
  return {
    x: offset(clientWidth, width, box.x + box.width / 2),
    y: offset(clientHeight, height, box.y + box.height / 2),
    zoom,
  };
}

function following({ x, y, zoom }: Viewport, { from, to }: { from: Box; to: Box }): Viewport {
  return { x: x + (from.x - to.x) * zoom, y: y + (from.y - to.y) * zoom, zoom };
}

function showsAny({ frame, layout }: Scene, viewport: Viewport): boolean {
  return layout.cards.some(({ box }) => isInView(frame, viewport, box));
}

function isInView({ clientWidth, clientHeight }: HTMLElement, { x, y, zoom }: Viewport, box: Box): boolean {
  const fits = (start: number, size: number, room: number): boolean => start >= 0 && start + size * zoom <= room;
  return fits(x + box.x * zoom, box.width, clientWidth) && fits(y + box.y * zoom, box.height, clientHeight);
}
