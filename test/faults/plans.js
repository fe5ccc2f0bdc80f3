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

// A gateway's start costs the most, so only one is killed. Losing commits takes a restart of the database.
const shortKinds = {
  postgres: [
    "jump of a gateway's clock",
    'jump of every clock',
    'lost commits',
    'silenced connections',
    'SIGSTOP of a gateway',
    'cut connections',
    'answers to commits cut off',
  ],
  embedded: ["jump of a gateway's clock", 'kill -9 of a gateway', 'SIGSTOP of a gateway'],
};

// `abandons` is the share of claims that are left to lapse. A run waits for one such lapse after its last jump.
const sizes = {
  full: { gateways: 3, workers: 64, operations: 100_000, longestMs: 6000, abandons: 0.04 },
  short: { gateways: 2, workers: 12, operations: 400, longestMs: 800, abandons: 0.25, isShort: true },
};

export function planOf({ short, store, operations, faults, fault = '' }) {
  const size = short ? sizes.short : sizes.full;
  const all = (short ? shortKinds : kinds)[store];
  const chosen = all.filter((kind) => kind.includes(fault));
  if (chosen.length === 0) throw new Error(`No fault has "${fault}" in its name: ${all.join(', ')}.`);
  return {
    ...size,
    kinds: chosen,
    operations: operations ?? size.operations,
    faults: faults ?? (short ? all.length : 40),
  };
}
