import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import Elk, { type ELK } from 'elkjs/lib/elk-api.js';
import workerUrl from 'elkjs/lib/elk-worker.min.js?url';
import { type Layout, layOut } from './layout.js';
import type { Sketch } from './sketch.js';

let engine: { elk: ELK; failure: Promise<never> } | undefined;

/** ELK is large and slow to start, so this loads it in a worker while the graph is still on its way. */
export function startEngine(): NonNullable<typeof engine> {
  if (engine) return engine;
  const worker = new Worker(workerUrl);
  const failure = new Promise<never>((_, reject) =>
    worker.addEventListener('error', () => {
      engine = undefined;
      reject(new Error('The part of the Dash that lays out the graph could not be loaded. Reload the page.'));
    }),
  );
  // Nobody may be waiting yet. The next layout then starts another worker.
  failure.catch(() => {});
  return (engine = { elk: new Elk({ workerFactory: () => worker }), failure });
}

/** Only a change of shape lays the graph out again, and the last layout shows meanwhile. */
export function useLayout(sketch: Sketch): UseQueryResult<Layout> {
  return useQuery({
    queryKey: ['layout', sketch],
    queryFn: () => {
      const { elk, failure } = startEngine();
      return Promise.race([layOut(elk, sketch), failure]);
    },
    staleTime: Infinity,
    placeholderData: keepPreviousData,
  });
}
