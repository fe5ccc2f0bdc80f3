import type { Arguments, Result } from '#contract/operations';
import { finishImport, freeIssues, importIssues } from '#domain/imports/imports';
import type { DecisionContext } from '#domain/project/context';
import { StoreUnavailable } from '#store/port';
import { Call } from '../calls/call.js';
import { afterCommit, type Decisions } from '../calls/decisions.js';

type Row = Arguments<'import_issues'>['issues'][number];

/** An append cannot be cut into slices, and one request can hold 75,000 comments. */
const eventsPerPart = 500;

/** Commits a large request in parts, each with a receipt of its own. No issue is dispatched before `import_finish`. */
export async function importInParts(
  decisions: Pick<Decisions, 'inProject'>,
  { operation, args, context }: Call<'import_issues'>,
): Promise<Result<'import_issues'>> {
  const total: Result<'import_issues'> = { created: 0, existing: 0, warnings: [] };
  for (const [index, issues] of partsOf(args.issues).entries()) {
    const idempotencyKey = context.idempotencyKey && `${context.idempotencyKey} part ${index}`;
    const part = new Call(operation, { ...args, issues }, index === 0 ? context : { ...context, idempotencyKey });
    const { created, existing, warnings } = await decisions
      .inProject(part, (one) => importIssues(one, part.args))
      .catch((error: unknown) => {
        if (total.created > 0 && error instanceof StoreUnavailable) afterCommit(error);
        throw error;
      });
    total.created += created;
    total.existing += existing;
    total.warnings = total.warnings.concat(warnings);
  }
  return total;
}

/** Unparks in parts first, since an import may free more issues than one append holds. Those parts are safe to repeat. */
export async function finishInParts(
  decisions: Pick<Decisions, 'inProject'>,
  call: Call<'import_finish'>,
): Promise<Result<'import_finish'>> {
  const { operation, args, context } = call;
  const part = new Call(operation, args, { ...context, idempotencyKey: undefined });
  const free = (one: DecisionContext): Result<'import_finish'> => ({
    released: freeIssues(one, args.importId, eventsPerPart),
  });
  while ((await decisions.inProject(part, free)).released === eventsPerPart);
  return decisions.inProject(call, (one) => finishImport(one, args));
}

/** An issue is never cut in two: a second import would take it for complete. */
function partsOf(rows: Row[]): Row[][] {
  const parts: Row[][] = [];
  let room = -1;
  for (const row of rows) {
    const events = 2 + row.comments.length;
    if (events > room) {
      parts.push([]);
      room = eventsPerPart;
    }
    parts.at(-1)!.push(row);
    room -= events;
  }
  return parts;
}
