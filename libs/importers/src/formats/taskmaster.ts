import { quoted } from '#contract/refusal';
import { parseJsonDocument } from '../input/json-document.js';
import { fieldsOf, isFields, listOf, textOf, textsOf, type Fields } from '../input/loose-values.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import { bodyOf, type RowLink } from '../rows/row.js';

interface Parent {
  /** Its dotted id, such as `12`. */
  id: string;
  /** Tells it from every other task, even one with the same id. */
  handle: string;
  priority: string;
}

const fieldsRead = new Set([
  ...['id', 'title', 'description', 'details', 'acceptancecriteria', 'teststrategy', 'status', 'priority', 'labels'],
  ...['tags', 'assignee', 'createdat', 'dependencies', 'subtasks'],
]);

export function readTaskMaster(file: TextFile, backlog: BacklogBuilder): void {
  const { root, lines, repeats } = parseJsonDocument(file);
  const whereIs = (value: unknown): string => `${file.name}:${lines.get(value) ?? 1}`;
  for (const { name, line } of repeats) {
    backlog.warn(`${file.name}:${line}`, `${quoted(name)} is given twice, and only this one was read`);
  }
  if (!isFields(root)) return;
  for (const [name, value] of Object.entries(root)) {
    const untagged = name.toLowerCase() === 'tasks' && Array.isArray(value);
    const tasks = untagged ? value : fieldsOf(value).tasks;
    const tag = untagged && !('master' in root) ? 'master' : name;
    if (Array.isArray(tasks)) new TagReader(tag, backlog, whereIs).read(tasks);
    else if (typeof value === 'object' && value !== null && !/^meta(data)?$/i.test(name)) {
      backlog.fail(whereIs(value), `${quoted(name)} has no list of tasks`);
    }
  }
}

class TagReader {
  private readonly timesSeen = new Map<string, number>();
  private readonly prefix: string;

  constructor(
    private readonly tag: string,
    private readonly backlog: BacklogBuilder,
    private readonly whereIs: (value: unknown) => string,
  ) {
    this.prefix = tag.toLowerCase() === 'master' ? '' : `${tag}/`;
  }

  read(tasks: unknown[], parent?: Parent): void {
    for (const value of tasks) {
      this.backlog.leaveOutFields(value, fieldsRead);
      if (isFields(value)) this.readTask(fieldsOf(value), this.whereIs(value), parent);
      else if (parent && textOf(value) !== '') this.readTask({ title: value }, this.whereIs(tasks), parent);
      else this.backlog.fail(this.whereIs(tasks), 'an entry of this list is not a task');
    }
  }

  private readTask(task: Fields, where: string, parent?: Parent): void {
    const { title, description } = headOf(task);
    const written = idOf(task.id);
    const own =
      (parent && written.startsWith(`${parent.id}.`) ? written.slice(parent.id.length + 1) : written) ||
      title.slice(0, 80);
    const id = parent ? `${parent.id}.${own}` : own;
    const name = parent ? `${parent.handle}.${own}` : this.prefix + own;
    const count = (this.timesSeen.get(name) ?? 0) + 1;
    this.timesSeen.set(name, count);
    const handle = count === 1 ? name : `${name}~${count}`;
    const priority = textOf(task.priority) || (parent?.priority ?? '');
    const blockers = Array.isArray(task.dependencies)
      ? task.dependencies.map((item: unknown) => fieldsOf(item).id ?? item)
      : task.dependencies;
    // Task Master offers a task only once its dependencies are done, and no subtask of a closed task.
    const links = textsOf(blockers).map((target): RowLink => ({
      type: 'blocked_by',
      target: this.nameOfBlocker(idOf(target), parent),
      withheldWhile: ['canceled'],
    }));
    if (parent) links.unshift({ type: 'parent', target: parent.handle, withheldWhile: ['done', 'canceled'] });
    this.backlog.add({
      where,
      id: this.prefix + id,
      name,
      aliases: handle === this.prefix + id ? undefined : [count === 1 ? this.prefix + id : handle],
      identity: 'source',
      title,
      body: bodyOf(description, {
        Details: textOf(task.details),
        'Acceptance criteria': textOf(task.acceptancecriteria),
        'Test strategy': textOf(task.teststrategy),
      }),
      status: { text: textOf(task.status) },
      priority: { text: priority },
      labels: [...(this.prefix === '' ? [] : [this.tag]), ...textsOf(task.labels ?? task.tags)],
      assignees: textsOf(task.assignee),
      created: textOf(task.createdat),
      links,
    });
    this.read(listOf(task.subtasks), { id, handle, priority });
  }

  private nameOfBlocker(id: string, parent?: Parent): string {
    const isSibling = parent !== undefined && !id.includes('.');
    if (isSibling) return `${parent.handle}.${id}`;
    const inFamily = parent !== undefined && id.startsWith(`${parent.id}.`);
    return inFamily ? parent.handle + id.slice(parent.id.length) : this.prefix + id;
  }
}

/** Where there is no title, the description gives up its first line. */
function headOf(task: Fields): { title: string; description: string } {
  const description = textOf(task.description);
  const title = textOf(task.title) || textOf(task.name);
  if (title !== '') return { title, description };
  const [firstLine = ''] = (description || textOf(task.details)).split(/[\r\n]/, 1);
  return { title: firstLine, description: description.slice(firstLine.length).trim() };
}

/** Subtasks count from 1, so `4.0` is the task 4 after a trip through floating point. */
function idOf(value: unknown): string {
  return textOf(value).replace(/^(\d+)\.0$/, '$1');
}
