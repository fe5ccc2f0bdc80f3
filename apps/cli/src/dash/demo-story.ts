import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { DibsClient } from '#contract/client';
import type { RunnerContext } from '#runner/context';
import { Lander } from '#runner/landing/lander';
import { shellWords } from '#workspace/shell-words';
import { outcomeInWords } from '../run/context.js';
import { printNotice as say } from '../terminal/output.js';
import { createShop, Desk, testScript } from './demo-repository.js';
import { ScriptedAgent, type Stage } from './scripted-agent.js';
import { standIn } from './stand-in.js';

const teams = ['blue-team', 'green-team'];
const agentCount = 6;
const leaseSteps = 6;
const leastLeaseSeconds = 3;

/** Resolves to the parts that are being played. They go on until the signal aborts, for issues that the viewer files. */
export async function startStory(
  owner: DibsClient,
  folder: string,
  stepMs: number,
  signal: AbortSignal,
): Promise<Promise<unknown>[]> {
  const leaseSeconds = Math.max(leastLeaseSeconds, Math.ceil((leaseSteps * stepMs) / 1000));
  await owner.call('change_settings', { leaseSeconds, delivery: 'land' });
  for (const name of [...teams, 'stand-in']) await owner.call('add_member', { name });
  const as = async (member: string | undefined, kind: 'agent' | 'runner' | 'person'): Promise<DibsClient> => {
    const project = kind === 'person' ? undefined : owner.options.project;
    return owner.with({ key: (await owner.call('create_key', { project, member, kind, name: 'demo' })).key });
  };
  const lander = await as(undefined, 'runner');
  const deputy = await as('stand-in', 'person');

  const repository = await createShop(folder);
  const stage: Stage = { repository, stories: new Map(), stepMs, leaseMs: leaseSeconds * 1000, signal, say };
  const agents: ScriptedAgent[] = [];
  for (let index = 0; index < agentCount; index++) {
    const name = `script-${index + 1}`;
    const api = (await as(teams[index % teams.length], 'agent')).with({ session: name });
    agents.push(new ScriptedAgent(name, api, await Desk.open(repository, name), stage));
  }
  await Promise.all(agents.map((agent) => agent.connect()));
  say(
    `${agentCount} scripted agents work in ${repository.root}, through ${owner.options.url}/mcp. They call no model.`,
  );
  await agents[0]!.filePlan();
  return [
    ...agents.map((agent) => agent.run()),
    land(lander, join(folder, 'lander'), stage),
    standIn(owner, deputy, stage),
    announceEnd(owner, stage),
  ];
}

async function land(client: DibsClient, folder: string, { repository, stepMs, signal }: Stage): Promise<never> {
  const verify = shellWords([process.execPath, testScript]);
  const options = {
    verify,
    delivery: 'land',
    endsWithDelivery: true,
    timeoutSeconds: 60,
    maxOutputBytes: 2 ** 20,
  } as const;
  // Its running commentary would drown the story.
  const context: RunnerContext = { client, repository, folder, options, say: () => {} };
  const lander = new Lander(context, { all: true }, (result) =>
    say(result.outcome === 'landed' ? `${result.identifier}: ${result.message}` : outcomeInWords(result)),
  );
  for (;;) {
    await delay(stepMs / 2, undefined, { signal });
    await lander.drain(signal);
  }
}

async function announceEnd(owner: DibsClient, { repository, stepMs, signal }: Stage): Promise<void> {
  do await delay(stepMs, undefined, { signal });
  while (Object.values((await owner.call('queue_status', {}, signal)).counts).some((count) => count > 0));
  const log = shellWords(['git', '-C', repository.root, 'log', '--first-parent', '--oneline']);
  say(`The backlog is finished. See what landed with: ${log}`);
  say('The agents take any issue that you file. Ctrl-C stops and deletes the demo.');
}
