import { setTimeout as pause } from 'node:timers/promises';
import { operations } from '#contract/operations';
import { Machine } from '../../support/dibs.js';
import { median, millisecondsOf } from '../measure.js';
import { Caller, resultIn } from './caller.js';

const nodeArgs = ['--max-old-space-size=512', '--import', new URL('probe.js', import.meta.url).href];
const neighbourEveryMs = 10;
const readRepeats = 3;
const patienceSeconds = 120;

/** Past that time the gateway may be stuck, so the whole scene ends. */
function inTime(work) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`No end after ${patienceSeconds} s`)), patienceSeconds * 1000);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/**
 * Plays a scene three times on one gateway, each in a new project: to warm it up, at the usual size, and at ten times
 * that. Its cases build on each other, so those before a chosen one run too. A case gives figures or an `error`.
 */
export async function play(scene, chosen) {
  const machine = new Machine();
  try {
    const server = await machine.serve([], { nodeArgs });
    const neighbour = await neighbourOn(server);
    const cases = scene.cases.slice(0, scene.cases.indexOf(chosen.at(-1)) + 1);
    const playAt = async (scale) => {
      const stage = await stageOn(server, scale, scene.settings);
      const figures = new Map();
      try {
        await inTime(scene.setUp?.(stage));
        for (const one of cases)
          figures.set(one, await inTime(measureCase(stage, one, neighbour).catch((error) => ({ error }))));
      } finally {
        for (const close of stage.toClose) await close();
      }
      return figures;
    };
    const died = server.exited.then(({ code, signal }) =>
      Promise.reject(new Error(`The gateway ended with ${signal ?? code}`)),
    );
    const playAll = async () => {
      await playAt(1);
      const alone = [];
      for (let round = 0; round < 51; round++)
        alone.push(await pause(neighbourEveryMs).then(() => millisecondsOf(neighbour)));
      return { aloneMs: median(alone), usual: await playAt(1), large: await playAt(10) };
    };
    return await Promise.race([playAll(), died]);
  } finally {
    await machine.remove();
  }
}

/** An agent of another project. Its heartbeat is a durable write. */
async function neighbourOn(server) {
  const { agent } = await stageOn(server, 1);
  await agent.call('save_issue', { title: 'Work', noDependency: 'It is the first' });
  await agent.call('next_issue');
  const heartbeat = () => agent.call('heartbeat');
  for (let round = 0; round < 100; round++) await heartbeat();
  return heartbeat;
}

async function stageOn(server, scale, settings) {
  const { prefix, key } = await server.project(settings);
  const owner = new Caller(server.url, server.ownerKey, { 'dibs-project': prefix, 'dibs-session': 'terminal' });
  const runnerKey = await owner.call('create_key', { kind: 'runner', project: prefix });
  return {
    server,
    prefix,
    owner,
    agent: new Caller(server.url, key).as('agent'),
    runner: new Caller(server.url, runnerKey.key).as('runner'),
    scale,
    /** The size of a backlog. */
    n: 1000 * scale,
    /** A limit, or at the usual size a tenth of it. */
    upTo: (limit) => Math.ceil((limit * scale) / 10),
    id: (number) => `${prefix}-${number}`,
    /** Each operation's latest result. */
    last: {},
    toClose: [],
  };
}

async function measureCase(stage, one, neighbour) {
  const { operation, prepare } = one;
  const isRead = !prepare && !operations[operation].writes;
  const work = await (prepare ? prepare(stage) : callOf(stage, one));
  // What a write leaves for the indexes and the views to do is part of its cost, and no part of the next one's.
  const catchUp = async () => {
    await stage.owner.call('get_settings');
    await stage.owner.call('audit_log', { limit: 1, type: 'None' });
  };
  await catchUp();
  const runs = [];
  for (let run = 0; run < (isRead ? readRepeats : 1) && !(runs.at(-1)?.costMs > 200); run++)
    runs.push(await measure(stage, neighbour, isRead ? work : () => work().then(catchUp)));
  return {
    costMs: Math.min(...runs.map(({ costMs }) => costMs)),
    stallMs: Math.max(...runs.map(({ stallMs }) => stallMs)),
    waitsMs: runs.flatMap(({ waitsMs }) => waitsMs),
  };
}

async function callOf(stage, { operation, argsOf, by, refused, waits }) {
  const args = await argsOf(stage);
  const body = typeof args === 'string' ? args : JSON.stringify(args);
  return async () => {
    const startedAt = performance.now();
    stage.last[operation] = resultIn(operation, await by(stage).post(`/api/v1/${operation}`, body), refused);
    if (waits && performance.now() - startedAt < 0.9 * args.waitSeconds * 1000) throw new Error('It did not wait');
  };
}

/** The neighbour calls on time whether or not it has had its last answer, or a long stall would count only once. */
async function measure({ server, toClose }, neighbour, work) {
  const before = await probe(server);
  const waits = [];
  const ask = () => waits.push(millisecondsOf(neighbour).catch(() => Infinity));
  const working = work();
  const timer = setInterval(ask, neighbourEveryMs);
  toClose.push(() => clearInterval(timer));
  ask();
  await working.finally(() => clearInterval(timer));
  const waitsMs = await Promise.all(waits);
  const after = await probe(server);
  return { costMs: after.processorMs - before.processorMs, stallMs: after.stallMs, waitsMs };
}

async function probe(server) {
  const start = server.output.stderr.length;
  const line = /probe (\S+) (\S+)\n/;
  const logged = server.logs(line);
  server.child.kill('SIGUSR2');
  await Promise.race([logged, server.exited]);
  const [, processorMs, stallMs] = line.exec(server.output.stderr.slice(start)).map(Number);
  return { processorMs, stallMs };
}
