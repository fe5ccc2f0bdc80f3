// Each list of faults is gone through in turn, as often as it takes. Jumps are apart, since each waits for a lapse.
const kinds = {
  postgres: [
    'kill -9 of a gateway',
    "jump of a gateway's clock",
    'SIGSTOP of a gateway',
    'cut connections',
    "jump of the database's clock",
    'answers to commits cut off',
    'lost commits',
    'jump of every clock',
    'silenced connections',
    'immediate database restart',
  ],
  embedded: [
    "jump of a gateway's clock",
    'kill -9 of a gateway',
    "jump of a gateway's clock",
    'SIGSTOP of a gateway',
    "jump of a gateway's clock",
    'SIGTERM of a gateway',
    'SIGSTOP of a gateway',
  ],
};

// Starts cost the most. Losing commits takes a kill -9 and a database restart, so those are not made again.
const shortKinds = {
  postgres: [
    'jump of every clock',
    'SIGSTOP of a gateway',
    'cut connections',
    'answers to commits cut off',
    "jump of a gateway's clock",
    'silenced connections',
    'lost commits',
  ],
  embedded: ["jump of a gateway's clock", 'SIGSTOP of a gateway', 'kill -9 of a gateway'],
};

export function planOf({ short, store, operations, faults, fault = '' }) {
  const plan = short
    ? {
        kinds: shortKinds[store],
        faults: shortKinds[store].length,
        operations: 600,
        workers: 18,
        longestMs: 1000,
        isShort: true,
      }
    : { kinds: kinds[store], faults: 40, operations: 100_000, workers: 64, longestMs: 6000 };
  const chosen = plan.kinds.filter((kind) => kind.includes(fault));
  if (chosen.length === 0) throw new Error(`No fault has "${fault}" in its name: ${plan.kinds.join(', ')}.`);
  return { ...plan, kinds: chosen, operations: operations ?? plan.operations, faults: faults ?? plan.faults };
}
