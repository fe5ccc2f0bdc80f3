import { stat } from 'node:fs/promises';
import { quoted, Refusal } from '#contract/refusal';
import type { Backlog } from './backlog.js';
import { chooseBacklog } from './find-backlogs.js';
import { readBacklogMd, readBacklogMdTask } from './formats/backlog-md.js';
import { readBeads } from './formats/beads.js';
import { missingExport, staleExport } from './formats/beads-export.js';
import { readDibsList } from './formats/dibs-list.js';
import { readGitHub } from './formats/github.js';
import { readChecklist } from './formats/markdown.js';
import { readSheet } from './formats/sheet.js';
import { readTaskMaster } from './formats/taskmaster.js';
import { folded } from './input/loose-values.js';
import { originOf } from './input/origin.js';
import { readTextFile, standardInput, type TextFile } from './input/text-file.js';
import { formats as knownFormats, recogniseFormat, type Format } from './recognise-format.js';
import { BacklogBuilder } from './rows/backlog-builder.js';
import { UserMap } from './rows/user-map.js';

export { findBacklogs } from './find-backlogs.js';

export const formats: readonly string[] = knownFormats;

export interface ReadOptions {
  format?: string;
  /** The values of `--map`, as typed. */
  map?: string[];
  dateOrder?: 'dmy' | 'mdy';
  /** Also reads Backlog.md task files that have no front matter. */
  plainTasks?: boolean;
}

type Reader = (file: TextFile, backlog: BacklogBuilder, path: string, plainTasks?: boolean) => void;

const readers: Record<Format, Reader> = {
  beads: readBeads,
  'backlog-md': readBacklogMdTask,
  taskmaster: readTaskMaster,
  github: readGitHub,
  csv: (file, backlog) => readSheet(file, backlog),
  jira: (file, backlog) => readSheet(file, backlog, 'jira'),
  linear: (file, backlog) => readSheet(file, backlog, 'linear'),
  markdown: readChecklist,
  dibs: readDibsList,
};

/** Reads a file, the backlog in a repository's folder, or standard input for `-`. */
export async function readBacklog(path: string, options: ReadOptions = {}): Promise<Backlog> {
  const format = options.format === undefined ? undefined : formatNamed(options.format);
  const map = new UserMap(options.map);
  if (![undefined, 'dmy', 'mdy'].includes(options.dateOrder)) {
    throw new Refusal('INVALID', '--date-order must be dmy (day first) or mdy (month first).');
  }
  const isFolder = path !== standardInput && (await stat(path).catch(() => undefined))?.isDirectory();
  const found = isFolder ? await chooseBacklog(path, format) : undefined;
  const source = found?.path ?? path;
  const backlog =
    found?.format === 'backlog-md'
      ? await readFolder(source, map, options)
      : await readFile(source, found?.format ?? format, map, options);
  if (backlog.format === 'beads') backlog.warnOfFile(await staleExport(source));
  else if (found && format === undefined) backlog.warnOfFile(await missingExport(path));
  for (const other of found?.others ?? []) backlog.warnOfFile(`${other.path} was not read. Import it by its own path.`);
  return backlog.finish(() => originOf(source), options.dateOrder);
}

function formatNamed(name: string): Format {
  const spelling = folded(name)
    .replace(/^tsv$/, 'csv')
    .replace(/^md$/, 'markdown')
    .replace(/^backlog$/, 'backlogmd');
  const format = knownFormats.find((known) => folded(known) === spelling);
  if (format) return format;
  throw new Refusal('INVALID', `${quoted(name)} is not a format. Use one of: ${formats.join(', ')}.`);
}

async function readFolder(folder: string, map: UserMap, options: ReadOptions): Promise<BacklogBuilder> {
  const backlog = new BacklogBuilder('backlog-md', folder, map);
  await readBacklogMd(folder, backlog, options.plainTasks);
  return backlog;
}

async function readFile(
  path: string,
  given: Format | undefined,
  map: UserMap,
  options: ReadOptions,
): Promise<BacklogBuilder> {
  const notExported = /\.beads[\\/]issues\.jsonl$/.test(path) ? await missingExport(path) : undefined;
  if (notExported) throw new Refusal('NOT_FOUND', notExported);
  const file = await readTextFile(path, map.encoding);
  const format = given ?? recogniseFormat(file, map);
  const backlog = new BacklogBuilder(format, file.name, map);
  backlog.warnOfFile(file.warning);
  readers[format](file, backlog, path, options.plainTasks);
  return backlog;
}
