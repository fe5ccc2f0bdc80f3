import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { fieldsOf, parseJson } from '../input/loose-values.js';

// Since 1.0.5, beads keeps its issues in a database, and writes issues.jsonl only when asked to.

const advice = 'Run `bd export -o .beads/issues.jsonl`, and import that file.';
const databaseName = /^(dolt|embeddeddolt|.*\.db(-wal)?)$/;
/** bd closes its database after it has written the export. */
const slackMs = 60_000;

/** What to do about a repository, or its `.beads` folder or export, where beads is in use and nothing was exported. */
export async function missingExport(path: string): Promise<string | undefined> {
  const folder = [join(path, '.beads'), resolve(path), dirname(resolve(path))].findLast(isBeadsFolder) ?? path;
  const [exported, kept] = await Promise.all([
    Promise.all(['issues.jsonl', 'beads.jsonl'].map((name) => stat(join(folder, name)).catch(() => undefined))),
    namesIn(folder),
  ]);
  if (kept.length === 0 || exported.some((facts) => facts?.size)) return undefined;
  return `${folder} holds no exported issues, because beads keeps them in its database. ${advice}`;
}

/** A warning, if the export in a `.beads` folder may be behind the database. */
export async function staleExport(path: string): Promise<string | undefined> {
  const folder = dirname(resolve(path));
  if (!isBeadsFolder(folder)) return undefined;
  const databases = (await namesIn(folder)).filter((name) => databaseName.test(name));
  if (databases.length === 0) {
    return (await exportsOnRequest(folder))
      ? `${basename(path)} may be out of date, because export.auto is not on in config.yaml. ${advice}`
      : undefined;
  }
  const changes = await Promise.all(databases.map((name) => lastChangeMs(join(folder, name))));
  const isBehind = Math.max(...changes) > (await lastChangeMs(path)) + slackMs;
  return isBehind ? `${basename(path)} is older than the database of beads. ${advice}` : undefined;
}

function isBeadsFolder(path: string): boolean {
  return basename(path) === '.beads';
}

async function namesIn(path: string, recursive = false): Promise<string[]> {
  return readdir(path, { recursive }).catch(() => []);
}

async function lastChangeMs(path: string): Promise<number> {
  let latest = 0;
  for (const name of ['', ...(await namesIn(path, true))]) {
    const facts = await stat(join(path, name)).catch(() => undefined);
    if (facts?.isFile()) latest = Math.max(latest, facts.mtimeMs);
  }
  return latest;
}

/** A clone has no database to compare with, only the settings. */
async function exportsOnRequest(folder: string): Promise<boolean> {
  const textIn = (name: string): Promise<string> => readFile(join(folder, name), 'utf8').catch(() => '');
  const { backend } = fieldsOf(parseJson(await textIn('metadata.json')));
  const exportsItself = /^(export\.|[ \t]+)auto:[ \t]*["']?true/m.test(await textIn('config.yaml'));
  return backend === 'dolt' && !exportsItself;
}
