import type { ForgeConnection } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import { forgeCaller } from '#domain/model/forge-actor';
import type { Project } from '#domain/project/project';
import type { CommitLoop } from '#engine/commit-loop';
import type { Engine } from '#engine/engine';
import { CallSecrets, randomKey } from '#engine/hashing';
import { type Forge, isFault } from '#forge/port';
import { TextEvents } from '../results/text-events.js';
import { asSentence, failedInGateway, nextStepAfter } from './faults.js';
import type { RoundLease } from './round-lease.js';
import type { Round, Step } from './step.js';

/** Bounds the record, which every renewal of the lease writes. */
const maxFaults = 100;
const maxProblemCharacters = 600;

export interface Setting {
  engine: Engine;
  loop: CommitLoop<Project>;
  connection: ForgeConnection;
  forge: Forge;
  lease: RoundLease;
  dashUrl: string;
  /** Filled in by the steps. */
  did: Record<string, number>;
}

/** Resolves to whether every step ran to its end. Rejects with what ails the whole connection. */
export async function runSteps(steps: Step[], setting: Setting): Promise<boolean> {
  const { loop, connection, forge, lease } = setting;
  const applying = steps.filter((step) => step.appliesTo(connection, loop.state));
  // A round in which all is well makes no request but those of its steps.
  if (lease.record.failure || applying.length === 0) await forge.repository();
  lease.record.faults = lease.record.faults.filter(({ step }) => applying.some(({ name }) => name === step));

  return runInOrder(applying, setting);
}

async function runInOrder(steps: Step[], setting: Setting): Promise<boolean> {
  const { engine, loop } = setting;
  let isWhole = true;
  for (const [index, step] of steps.entries()) {
    let lastTurnAt = engine.clock.now;
    const giveWay = async (): Promise<void> => {
      if (engine.clock.now < lastTurnAt + loop.state.settings.forgePollSeconds * 1000) return;
      isWhole = await runInOrder(steps.slice(0, index), setting);
      lastTurnAt = engine.clock.now;
    };
    if (!(await runStep(step, roundFor(step, setting, giveWay), setting))) isWhole = false;
  }
  return isWhole;
}

async function runStep(step: Step, round: Round, { engine, connection, forge, lease }: Setting): Promise<boolean> {
  try {
    await step.run(round);
    round.clearFault(step.name);
    return true;
  } catch (error) {
    if (lease.signal.aborted || isFault(error, 'rate-limit', 'outage', 'bad-credential')) throw error;
    if (isFault(error)) {
      // This fails too if it is the repository that is gone or has moved.
      await forge.repository();
      round.fault(step.name, `${asSentence(error.message)} ${nextStepAfter('forbidden', connection)}`);
    } else if (error instanceof Refusal) round.fault(step.name, error.messageForPerson);
    else {
      engine.emit('trouble', error);
      round.fault(step.name, `${failedInGateway} It is tried again in each round.`);
    }
    return false;
  }
}

function roundFor({ name: step }: Step, setting: Setting, giveWay: Round['giveWay']): Round {
  const { engine, loop, connection, forge, lease, dashUrl, did } = setting;
  const { record, signal } = lease;
  const texts = new TextEvents(engine.store, loop.log);
  const caller = { ...forgeCaller, repository: connection.repository ?? undefined };
  const tokens = new CallSecrets(randomKey(), '');
  const placeOf = (item: string): number => record.faults.findIndex((one) => one.step === step && one.item === item);
  return {
    connection,
    forge,
    project: loop.state,
    signal,
    dashUrl,
    giveWay,
    store: engine.store,
    log: loop.log,
    decide: (decide) =>
      loop.submit({
        decide() {
          lease.requireHeld();
          return decide({ project: loop.state, caller, roster: engine.directory.state, tokens });
        },
      }),
    eventAt: (position) => texts.at(position),
    // Copies, so that a renewal of the lease never stores a step's unsaved progress.
    cursor: <Cursor>() => structuredClone(record.cursors[step]) as Cursor | undefined,
    async saveCursor(cursor) {
      record.cursors[step] = structuredClone(cursor);
      await lease.renew();
      lease.requireHeld();
    },
    fault(item, text) {
      const problem = text.slice(0, maxProblemCharacters);
      const known = record.faults[placeOf(item)];
      if (known) known.problem = problem;
      else record.faults = [...record.faults, { step, item, problem, since: engine.clock.now }].slice(-maxFaults);
    },
    clearFault(item) {
      if (placeOf(item) >= 0) record.faults.splice(placeOf(item), 1);
    },
    did(what, count = 1) {
      if (count > 0) did[what] = (did[what] ?? 0) + count;
    },
  };
}
