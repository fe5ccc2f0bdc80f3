import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '#contract/refusal';
import { splitFrontMatter, yamlFields } from '../input/front-matter.js';
import { fieldsOf, folded, listOf, textOf, textsOf, type Fields } from '../input/loose-values.js';
import { linesOf, readTextFile, requireWithinLimit, unreadable, type TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import { commonStatus } from '../rows/common-words.js';
import type { Row, RowLink } from '../rows/row.js';
import { setAsideByLabel } from '../rows/set-aside.js';
import type { ImportedStatus } from '../rows/user-map.js';
import { plainTaskFields } from './backlog-md-plain.js';

interface Config {
  project: string;
  prefix: string;
  /** Of the columns with names of their own, the first is where work starts and the last is where it ends. */
  statuses: Map<string, ImportedStatus>;
}

interface Task {
  where: string;
  fields: Fields;
  body: string;
  fileName: string;
  /** The folder above it that holds what is off the board, if there is one. */
  putAwayIn: string | undefined;
  isPlain: boolean;
}

const taskFolders = ['tasks', 'completed'];
const foldersNotRead = ['drafts', 'archive'];
const putAway = /^(completed|archived?|drafts)$/i;
const fieldsRead = new Set([
  ...['id', 'title', 'status', 'priority', 'labels', 'modifiedfiles', 'assignee', 'assignees', 'createddate'],
  ...['created', 'duedate', 'parenttaskid', 'parent', 'dependencies', 'dependson', 'blockedby'],
]);
const filesAtOnce = 16;

export async function readBacklogMd(folder: string, backlog: BacklogBuilder, withPlain = false): Promise<void> {
  const config = await readConfig(folder);
  const paths = await taskFiles(folder, (path) => backlog.skip(`${relative(folder, path)}:1`, 'it is a symbolic link'));
  const plainTasks: Task[] = [];
  let bytes = 0;
  for (let next = 0; next < paths.length; next += filesAtOnce) {
    const batch = paths.slice(next, next + filesAtOnce);
    const files = await Promise.all(batch.map((path) => readOrRefusal(path, backlog.map.encoding)));
    for (const [index, file] of files.entries()) {
      const name = relative(folder, batch[index] ?? '');
      if (file instanceof Refusal) {
        backlog.fail(`${name}:1`, file.message.replace(/\.$/, ''));
        continue;
      }
      requireWithinLimit((bytes += file.utf8.length), basename(folder));
      backlog.warnOfFile(file.warning);
      const task = taskOf({ ...file, name }, [basename(resolve(folder)), ...dirname(name).split(sep)], backlog);
      if (task?.isPlain) plainTasks.push(task);
      else if (task) addTask(task, config, backlog, withPlain);
    }
  }
  // Last, so that a task which shares an id with one of them keeps its key with or without them.
  for (const task of plainTasks) addTask(task, config, backlog, withPlain);
  for (const name of foldersNotRead) {
    const files = await readdir(join(folder, name), { recursive: true }).catch(() => []);
    if (files.some((file) => /(?<!readme)\.md$/i.test(file))) backlog.leaveOut(`${name}/`);
  }
}

/** One task file, given by itself. */
export function readBacklogMdTask(file: TextFile, backlog: BacklogBuilder, path: string, withPlain = false): void {
  const task = taskOf(file, dirname(resolve(path)).split(sep).slice(-2), backlog);
  if (task) addTask(task, configOf({}), backlog, withPlain);
}

async function readOrRefusal(path: string, encoding?: string): Promise<TextFile | Refusal> {
  return readTextFile(path, encoding).catch((error: unknown) => {
    if (error instanceof Refusal && error.code !== 'TOO_LARGE') return error;
    throw error;
  });
}

function textLines(file: TextFile): string[] {
  return Array.from(linesOf(file), ({ text }) => text);
}

async function readConfig(folder: string): Promise<Config> {
  for (const place of ['config.yml', 'config.yaml', '../backlog.config.yml']) {
    const file = await readOrRefusal(join(folder, place));
    if (!(file instanceof Refusal)) return configOf(fieldsOf(yamlFields(textLines(file))));
    if (file.code !== 'NOT_FOUND') throw file;
  }
  return configOf({});
}

function configOf(fields: Fields): Config {
  const columns = textsOf(fields.statuses);
  const statuses = new Map<string, ImportedStatus>();
  if (!columns.some((column) => commonStatus(column) === 'done')) statuses.set(folded(columns.at(-1) ?? ''), 'done');
  statuses.set(folded(textOf(fields.defaultstatus) || (columns[0] ?? '')), 'todo');
  return { project: textOf(fields.projectname), prefix: textOf(fields.taskprefix).toLowerCase(), statuses };
}

async function taskFiles(folder: string, onLink: (path: string) => void): Promise<string[]> {
  const list = async (parent: string): Promise<string[]> => {
    const entries = await readdir(parent, { withFileTypes: true }).catch((error: unknown) => {
      throw unreadable(parent, error);
    });
    const found: string[][] = [];
    for (const entry of entries) {
      const path = join(parent, entry.name);
      if (parent === folder && !taskFolders.includes(entry.name.toLowerCase())) continue;
      if (entry.isDirectory()) found.push(await list(path));
      else if (entry.isSymbolicLink()) onLink(path);
      else if (entry.isFile() && /\.(md|markdown)$/i.test(entry.name)) found.push([path]);
    }
    return found.flat();
  };
  // By file name, so that the order holds when a task moves to completed/.
  const collator = new Intl.Collator('en', { numeric: true });
  return (await list(folder))
    .map((path) => ({ path, name: basename(path) }))
    .sort((a, b) => collator.compare(a.name, b.name) || collator.compare(a.path, b.path))
    .map(({ path }) => path);
}

function taskOf(file: TextFile, folders: string[], backlog: BacklogBuilder): Task | undefined {
  const fileName = basename(file.name);
  const place = { where: `${file.name}:1`, fileName, putAwayIn: folders.findLast((name) => putAway.test(name)) };
  const lines = textLines(file);
  const parts = splitFrontMatter(lines);
  const fields = parts ? yamlFields(parts.yaml) : plainTaskFields(fileName, lines);
  if (fields) return { ...place, fields, body: parts?.body ?? lines.join('\n'), isPlain: !parts };
  backlog.fail(place.where, 'it has no front matter');
  return undefined;
}

function addTask(task: Task, config: Config, backlog: BacklogBuilder, withPlain: boolean): void {
  const row = rowOf(task, config);
  if (task.isPlain && !withPlain) {
    const isClosed = row.status.means === 'done' || row.status.means === 'canceled';
    const cause = 'it has an id and a heading, but no front matter. Import such files with --plain-tasks';
    return backlog.skipAlike(task.where, cause, { name: row.name ?? '', state: isClosed ? 'closed' : 'open' });
  }
  backlog.leaveOutFields(task.fields, fieldsRead);
  backlog.add({ ...row, withheld: whyWithheld(task, row) ?? setAsideByLabel(row.labels ?? [], backlog.map) });
}

function whyWithheld({ putAwayIn, isPlain }: Task, { id, status }: Row): string | undefined {
  if (putAwayIn !== undefined) return `it is in ${putAwayIn}/`;
  if (/^draft-/i.test(id)) return 'it is a draft';
  return isPlain && status.text === '' ? 'it has no front matter and states no status' : undefined;
}

function rowOf({ where, fields, body, fileName }: Task, config: Config): Row {
  const task = fieldsOf(fields);
  const [, idInName = '', titleInName = ''] = /^([a-z]+-\d+(?:\.\d+)*)[ -]*(.*)\.\w+$/i.exec(fileName) ?? [];
  const id = textOf(task.id) || idInName;
  const name = nameOf(id, config);
  const status = textOf(task.status);
  const link = (type: RowLink['type']) => (written: string) => ({ type, target: nameOf(written, config), written });
  const row: Row = {
    where,
    id,
    name,
    aliases: shortNamesOf(name),
    identity: 'source',
    title: textOf(task.title) || (/^# (.*)/m.exec(body)?.[1] ?? titleInName.replaceAll('-', ' ')),
    body: body.replace(/^<!-- [A-Z_:]+:(BEGIN|END) -->[ \t]*(\n|$)/gm, '').trim(),
    status: { text: status, means: commonStatus(status) ?? config.statuses.get(folded(status) || '?') },
    priority: { text: textOf(task.priority) },
    labels: textsOf(task.labels),
    touches: listOf(task.modifiedfiles).map(textOf).filter(Boolean),
    assignees: textsOf(task.assignee ?? task.assignees),
    created: textOf(task.createddate ?? task.created),
    due: textOf(task.duedate),
    links: [
      ...textsOf(task.parenttaskid ?? task.parent).map(link('parent')),
      ...[task.dependencies, task.dependson, task.blockedby].flatMap(textsOf).map(link('blocked_by')),
    ],
  };
  // The day tells apart projects that share a name, and tasks that share an id.
  if (config.project !== '') row.identity = { scope: `${config.project}\0${row.created?.slice(0, 10)}` };
  return row;
}

/** `task-epic-3.1` is also called `epic-3.1` and `3.1`. */
function shortNamesOf(name: string): string[] {
  const parts = /^([a-z]+-){1,3}\d[\d.]*$/i.test(name) ? name.split('-') : [];
  return parts.slice(1).map((_, at) => parts.slice(at + 1).join('-'));
}

/** `task-007`, `BACK-7` and `7` are one task where the prefix is `back`. `draft-7` is not. */
function nameOf(id: string, { prefix }: Config): string {
  const [, own = 'task', number] = /^(?:([a-z]+)-|#)?(\d+(?:\.\d+)*)$/.exec(id.toLowerCase()) ?? [];
  if (number === undefined) return id;
  const plain = number.replace(/\b0+(?=\d)/g, '');
  return own === 'task' || own === prefix ? plain : `${own}-${plain}`;
}
