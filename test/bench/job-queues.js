// Drains jobs from one queue on PostgreSQL, and prints how many a second: job-queues.js QUEUE URL PEERS_FOLDER
import { EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { millisecondsOf } from './measure.js';

const [queue, url, peers] = process.argv.slice(2);
const peer = (name) => import(createRequire(join(peers, 'any.js')).resolve(name));
const workers = 32;
const jobs = 20_000;
const waveSize = 25;
const together = (work) => Promise.all(Array.from({ length: workers }, (_, index) => work(index)));

const anyIssue = { kind: 'any', allLanes: false };
const done = ({ issue, claimToken }) => ({ identifier: issue.identifier, status: 'done', claimToken });

async function oneIssue(send) {
  const grant = await send('next_issue', { ...anyIssue, waitSeconds: 0 });
  if (grant.issue) await send('save_issue', done(grant));
  return Boolean(grant.issue);
}

async function oneWave(send) {
  const { issues } = await send('next_batch', { ...anyIssue, n: waveSize, claim: true });
  if (issues.length > 0) await send('finish_batch', { issues: issues.map(done) });
  return issues.length > 0;
}

/** Each worker repeats `work` until that finds nothing to do. */
async function dibs(work) {
  const [{ openGateway }, { CommandBus }, { pino }] = await Promise.all(
    ['#gateway/gateway', '@nestjs/cqrs', 'pino'].map((name) => import(name)),
  );
  const { bindings } = await import('#gateway/gateway.module');
  const [{ Api }, { fill }] = await Promise.all([import('../support/dibs.js'), import('./backlog.js')]);
  const options = { storeUrl: url, readStoreUrl: url, host: '127.0.0.1', port: 0, rateLimit: 0, allowedHosts: [] };
  const gateway = await openGateway({ ...options, logger: pino({ level: 'silent' }) });
  await gateway.admitOwner('bench');
  const owner = new Api(await gateway.listen(), 'bench', { 'dibs-project': 'ACME' });
  await owner.call('create_project', { prefix: 'ACME' });
  await owner.call('change_settings', { sessionClaimCap: waveSize });
  await fill({ owner }, jobs, () => ({}));
  const { id: keyId, key } = await owner.call('create_key', { project: 'ACME' });

  const bus = gateway.app.get(CommandBus);
  const ms = await millisecondsOf(() =>
    together(async (index) => {
      const caller = { member: 'owner', role: 'owner', keyId, kind: 'agent', session: `${keyId}:${index}`, agent: {} };
      const context = { caller, key, project: 'ACME', signal: new AbortController().signal };
      const send = (operation, args) => bus.execute(bindings[operation].messageOf(args, context));
      while (await work(send));
    }),
  );
  if ((await owner.call('list_issues', { status: 'done', limit: 1 })).total !== jobs)
    throw new Error('Not every issue is done.');
  return ms;
}

async function graphile(worker) {
  const { Logger, makeWorkerUtils, run } = await peer('graphile-worker');
  const shared = { connectionString: url, logger: new Logger(() => () => {}) };
  const utils = await makeWorkerUtils(shared);
  await utils.migrate();
  await utils.addJobs(Array.from({ length: jobs }, (_, n) => ({ identifier: 'work', payload: { n } })));
  await utils.withPgClient((client) => client.query('ANALYZE'));
  const events = new EventEmitter();
  let [completed, startedAt] = [0, undefined];
  events.on('job:complete', () => ++completed === jobs && events.emit('drained'));
  const drained = once(events, 'drained');
  const taskList = { work: async () => void (startedAt ??= performance.now()) };
  const runner = await run({
    ...shared,
    concurrency: workers,
    maxPoolSize: workers + 1,
    events,
    taskList,
    preset: { worker },
  });
  await drained;
  // This waits for the last batch of completions.
  await runner.stop();
  return performance.now() - startedAt;
}

async function pgBoss() {
  const boss = await new (await peer('pg-boss')).PgBoss({ connectionString: url, max: workers }).start();
  await boss.createQueue('work');
  await boss.insert(
    'work',
    Array.from({ length: jobs }, (_, n) => ({ data: { n } })),
  );
  await boss.getDb().executeSql('ANALYZE');
  let completed = 0;
  return millisecondsOf(() =>
    together(async () => {
      while (completed < jobs) {
        for (const { id } of await boss.fetch('work')) {
          await boss.complete('work', id);
          completed++;
        }
      }
    }),
  );
}

const queues = {
  dibs: () => dibs(oneIssue),
  dibsInWaves: () => dibs(oneWave),
  graphile: () => graphile({}),
  graphileBatched: () =>
    graphile({ localQueue: { size: waveSize * workers }, completeJobBatchDelay: 0, failJobBatchDelay: 0 }),
  pgBoss,
};
console.log((1000 * jobs) / (await queues[queue]()));
process.exit();
