import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { missingExport } from './formats/beads-export.js';
import { isChecklistItem } from './formats/checklist-items.js';
import { headOf, readTextFile } from './input/text-file.js';
import type { Format } from './recognise-format.js';

export interface FoundBacklog {
  format: Format;
  path: string;
}

type Holds = (path: string) => Promise<boolean>;

/** Where each tool keeps its backlog. The short paths serve when the folder given is the tool's own. */
const places: [Format, string[], Holds][] = [
  ['beads', ['.beads/issues.jsonl', '.beads/beads.jsonl', 'issues.jsonl'], hasContent],
  ['backlog-md', ['backlog', '.backlog', '.'], hasTaskFiles],
  ['taskmaster', ['.taskmaster/tasks/tasks.json', 'tasks/tasks.json', 'tasks.json'], hasContent],
];

/** The backlogs in a repository's folder, at most one of each format, with a checklist last. */
export async function findBacklogs(repositoryFolder: string): Promise<FoundBacklog[]> {
  const checklists = (await namesIn(repositoryFolder)).filter((name) => /^(todo|tasks|backlog)\.md$/i.test(name));
  const found: FoundBacklog[] = [];
  for (const [format, paths, holds] of [...places, ['markdown', checklists, hasChecklist] as const]) {
    for (const path of paths.map((place) => join(repositoryFolder, place))) {
      if (!(await holds(path))) continue;
      found.push({ format, path });
      break;
    }
  }
  return found;
}

/** The one backlog that a folder stands for, and those passed over. A checklist yields to a tracker. */
export async function chooseBacklog(
  folder: string,
  format?: Format,
): Promise<FoundBacklog & { others: FoundBacklog[] }> {
  const found = await findBacklogs(folder);
  const [first, second] = found.filter((backlog) => format === undefined || backlog.format === format);
  if (first && (second === undefined || second.format === 'markdown')) {
    return { ...first, others: format === undefined ? found.slice(1) : [] };
  }
  if (first) {
    const choices = found.map((backlog) => `--format ${backlog.format} (${backlog.path})`).join(' or ');
    throw new Refusal('INVALID', `${folder} holds several backlogs. Choose one with ${choices}.`);
  }
  const advice =
    ((format ?? 'beads') === 'beads' && (await missingExport(folder))) ||
    'Dibs looks for .beads/issues.jsonl, backlog/tasks/, .taskmaster/tasks/tasks.json and TODO.md. Give the path of the file itself.';
  throw new Refusal('NOT_FOUND', `${folder} holds no ${format ?? 'known'} backlog. ${advice}`);
}

async function namesIn(folder: string, recursive = false): Promise<string[]> {
  return (await readdir(folder, { recursive }).catch(() => [])).sort();
}

async function hasContent(path: string): Promise<boolean> {
  const facts = await stat(path).catch(() => undefined);
  return facts !== undefined && facts.isFile() && facts.size > 0;
}

async function hasTaskFiles(folder: string): Promise<boolean> {
  const names = await namesIn(folder);
  // Many repositories have a tasks/ folder of notes: without a config, the files must be named as tasks are.
  const taskName =
    names.includes('config.yml') || /backlog$/.test(folder) ? /(?<!readme)\.md$/i : /(^|[\\/])[a-z]+-\d[^\\/]*\.md$/i;
  for (const name of names.filter((entry) => /^(tasks|completed)$/i.test(entry))) {
    if ((await namesIn(join(folder, name), true)).some((file) => taskName.test(file))) return true;
  }
  return false;
}

async function hasChecklist(path: string): Promise<boolean> {
  const file = (await hasContent(path)) ? await readTextFile(path).catch(() => undefined) : undefined;
  return (
    file !== undefined &&
    headOf(file)
      .split(/[\r\n]/)
      .some(isChecklistItem)
  );
}
