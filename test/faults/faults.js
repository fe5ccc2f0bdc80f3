import { setTimeout as sleep } from 'node:timers/promises';

// Each fault strikes `gateway`, lasts about `ms`, and mends what it broke. It may resolve to some words for the report.

const jumpSizes = { '30 days': 30 * 86_400_000, '10 s': 10_000, '2 hours': 7_200_000 };
const jumpWays = [
  { sign: 1, isForGood: false },
  { sign: -1, isForGood: true },
  { sign: 1, isForGood: true },
  { sign: -1, isForGood: false },
];

/** Twelve turns go through every way and size. */
function clockJump(move) {
  const jump = async (run, { gateway, ms, turn }) => {
    const { sign, isForGood } = jumpWays[turn % jumpWays.length];
    const [size, sizeMs] = Object.entries(jumpSizes)[turn % 3];
    await move(run.fleet, gateway, sign * sizeMs);
    if (!isForGood) {
      await sleep(ms);
      await move(run.fleet, gateway, -sign * sizeMs);
    }
    return `${size} ${sign > 0 ? 'ahead' : 'back'}, ${isForGood ? 'for good' : 'for a moment'}`;
  };
  return Object.assign(jump, { movesClock: true });
}

const moveDatabaseClock = ({ database }, _gateway, byMs) => database.setSkew(database.skewMs + byMs);

/**
 * PostgreSQL loses commits that a paused gateway has seen. Another gateway fills the log to the very position that the
 * paused one remembers, so that its next append would fit.
 */
async function loseCommits(run, { gateway: paused }) {
  const { database, gateways } = run.fleet;
  const durableUpTo = await database.stopFlushing();
  // Enough to outnumber the events that the outage itself will cause.
  const enough = run.history.length + 3 * run.plan.workers;
  await run.waitUntil(() => run.history.length >= enough, 10_000);

  run.holdWorkers();
  for (const other of gateways) if (other !== paused) other.relay.refuse();
  // Once it has answered, it has caught up, and has dealt with the calls that came before.
  await run.ask(paused, 'count_inbox', {}, 20_000);
  paused.server?.child.kill('SIGSTOP');
  paused.relay.refuse();
  const tail = await database.rowsAfter(durableUpTo);
  const filler = gateways[(paused.at + 1) % gateways.length];
  await database.forget();
  const head = await database.head();
  const rows = tail.filter(({ position }) => position > head);
  run.evidence.losses.push({ durableUpTo, head, rows });
  run.lapses.forget();

  for (const { relay } of gateways) relay.heal();
  const goal = head + rows.length;
  let reached;
  while ((reached = await database.head()) < goal) await run.fill(filler, Math.ceil((goal - reached) / 2));
  paused.server?.child.kill('SIGCONT');
  await run.fill(paused, 1);
  run.releaseWorkers();
  return `${rows.length} events lost, refilled ${reached === goal ? 'exactly' : `with ${reached - goal} more`}`;
}

export const faults = {
  'kill -9 of a gateway': ({ fleet }, { gateway }) => fleet.restart(gateway, 'SIGKILL'),
  'SIGTERM of a gateway': ({ fleet }, { gateway }) => fleet.restart(gateway, 'SIGTERM'),
  async 'SIGSTOP of a gateway'(_run, { gateway: { server }, ms }) {
    server?.child.kill('SIGSTOP');
    await sleep(ms);
    server?.child.kill('SIGCONT');
  },
  "jump of a gateway's clock": clockJump((fleet, gateway, byMs) => fleet.moveClock(gateway, byMs)),
  "jump of the database's clock": clockJump(moveDatabaseClock),
  'jump of every clock': clockJump(async (fleet, _gateway, byMs) => {
    await moveDatabaseClock(fleet, undefined, byMs);
    for (const gateway of fleet.gateways) fleet.moveClock(gateway, byMs);
  }),
  'lost commits': loseCommits,
  async 'immediate database restart'({ fleet: { database } }, { ms }) {
    await database.cluster.stop();
    await sleep(ms / 2);
    await database.cluster.start();
  },
  async 'cut connections'(_run, { gateway: { relay }, ms }) {
    relay.refuse();
    await sleep(ms / 2);
    relay.heal();
  },
  async 'answers to commits cut off'(_run, { gateway: { relay }, ms }) {
    relay.onRequest = (bytes) => (bytes.includes('dibs_append') ? 'cut at the answer' : undefined);
    await sleep(ms / 2);
    relay.onRequest = undefined;
  },
  async 'silenced connections'(_run, { gateway: { relay }, ms }) {
    relay.blackHole();
    await sleep(ms);
    relay.heal();
  },
};
