import { text as readAll } from 'node:stream/consumers';
import { connectForIssue, type ProjectOptions } from '#agent/connection';
import type { Input, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Priority, RelationType, Status } from '#contract/vocabulary';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { editSeveral, savedInWords } from './edit-several.js';

type Options = OutputOptions & ProjectOptions;
type Change = Input<'save_issue'>;

/** The server checks the values, and names the choices. */
interface FieldOptions
  extends
    Options,
    Pick<
      Change,
      | 'title'
      | 'body'
      | 'assignee'
      | 'parent'
      | 'touches'
      | 'repository'
      | 'blockedBy'
      | 'note'
      | 'clear'
      | 'force'
      | 'work'
      | 'cascade'
    > {
  priority?: Priority;
  status?: Status;
  label?: string[];
  addLabel?: string[];
  removeLabel?: string[];
  due?: string;
  person?: boolean;
}

const textOrInput = (text: string): string | Promise<string> => (text === '-' ? readAll(process.stdin) : text);

async function changeOf({
  json,
  project,
  label,
  addLabel,
  removeLabel,
  due,
  person,
  body,
  blockedBy,
  ...fields
}: FieldOptions): Promise<Change> {
  return {
    ...fields,
    ...(person && { work: false }),
    body: body && (await textOrInput(body)),
    labels: label,
    addLabels: addLabel,
    removeLabels: removeLabel,
    dueAt: due,
    blockedBy: blockedBy?.flatMap((list) => list.split(',')),
  };
}

export async function add(title: string, options: FieldOptions): Promise<void> {
  const client = await connectForIssue(options, options.parent);
  const result = await client.call('save_issue', { ...(await changeOf(options)), title });
  printResult(options, result, () => `Filed ${result.issue.identifier}: ${result.issue.title}`);
}

export async function edit(identifiers: string[], options: FieldOptions): Promise<void> {
  const change = await changeOf(options);
  if (Object.values(change).every((value) => value === undefined || value === ''))
    throw new Refusal('INVALID', 'Name what to change, such as --priority high. To empty a field, use --clear.');
  if (identifiers.length > 1) return editSeveral(identifiers, options, (one) => save(one, change, options));
  const result = await save(identifiers[0]!, change, options);
  printResult(options, result, () => savedInWords(result));
}

async function save(identifier: string, change: Change, options: FieldOptions): Promise<Result<'save_issue'>> {
  // A blank identifier would file a new issue.
  if (identifier.trim() === '') throw new Refusal('INVALID', 'The identifier is empty. Write one like ACME-27.');
  return change.status === undefined
    ? (await connectForIssue(options, identifier)).call('save_issue', { ...change, identifier })
    : (await import('../claims/finish.js')).editWithStatus(identifier, change, options);
}

export async function link(
  sourceId: string,
  type: string,
  targetId: string,
  options: Options & { remove?: boolean },
): Promise<void> {
  const client = await connectForIssue(options, sourceId);
  const relation = { sourceId, targetId, type: type.replace('-', '_') as RelationType };
  const result = await client.call(options.remove ? 'remove_relation' : 'add_relation', relation);
  printResult(
    options,
    result,
    () => `${options.remove ? 'Removed' : 'Linked'}: ${result.issue.identifier} ${type} ${targetId.toUpperCase()}`,
  );
}

export async function comment(identifier: string, text: string, options: Options): Promise<void> {
  const client = await connectForIssue(options, identifier);
  const result = await client.call('save_comment', { identifier, body: await textOrInput(text) });
  printResult(options, result, () => `Commented on ${identifier.trim().toUpperCase()}.`);
}
