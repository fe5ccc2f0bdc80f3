// Saves a small installation as fixtures/NAME, in the formats of this build:
// node test/compatibility/record-data.js NAME
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Machine } from '../support/dibs.js';
import { startPostgres } from '../support/postgres-cluster.js';
import { answersOf, newRepository, otherAnswersOf, repositoryMark } from './installation.js';
import { misdatedWork } from './recorded-clock.js';
import { deliveredWork } from './recorded-delivery.js';
import { organisedWork } from './recorded-org.js';
import { outsidersWork } from './recorded-outsiders.js';
import { previewedWork } from './recorded-previews.js';
import { scheduledWork } from './recorded-schedule.js';
import { shippedWork } from './recorded-shipping.js';
import { meteredWork } from './recorded-usage.js';
import { comingsAndGoings, everydayWork, localWork, rareWork } from './recorded-work.js';

const [fixture] = process.argv.slice(2);
const folder = join(import.meta.dirname, 'fixtures', fixture);
mkdirSync(folder);
const save = (name, content) => writeFileSync(join(folder, name), name.endsWith('.gz') ? gzipSync(content) : content);
const [machine, cluster] = [new Machine(), await startPostgres()];
try {
  await misdatedWork(machine);
  const server = await machine.serve();
  const repository = newRepository(machine);
  const { owner, claim } = await everydayWork(server);
  await rareWork(server);
  await deliveredWork(server);
  await previewedWork(server);
  await organisedWork(server);
  await scheduledWork(server);
  await meteredWork(server);
  await shippedWork(server);
  await outsidersWork(server);
  await comingsAndGoings(server);
  const local = await localWork(server, repository);
  const { heads } = await machine.json(['export', 'export.jsonl']);
  const answers = await answersOf(owner);
  const otherProjects = ['RARE', 'LAND', 'SHOW', 'COST', 'OUT', 'PULL', 'LOCAL', 'TIME'];
  const otherAnswers = await otherAnswersOf(server, otherProjects);
  save('expected.json', `${JSON.stringify({ heads, claim, local, answers, otherProjects, otherAnswers }, null, 1)}\n`);
  await server.stop();

  save('export.jsonl', readFileSync(join(machine.folder, 'export.jsonl')));
  for (const name of ['keystore.json', 'runner.json'])
    save(name, readFileSync(join(machine.home, name), 'utf8').replaceAll(repository, repositoryMark));
  for (const name of ['events.db', 'events.db.views']) save(`${name}.gz`, readFileSync(join(machine.home, name)));

  const url = await cluster.createDatabase();
  await machine.json(['restore', 'export.jsonl', '--store', url]);
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', '--no-privileges', url], { encoding: 'utf8' });
  // Only psql understands its own commands.
  save('postgres.sql.gz', dump.replace(/^\\(un)?restrict .*$/gm, ''));
} finally {
  await Promise.all([machine.remove(), cluster.remove()]);
}
