import { jsonBytes } from '#contract/bytes';
import type { Result } from '#contract/operations';
import { type DiffFile, diffLimits } from '#contract/operations/review';
import { Refusal } from '#contract/refusal';
import { maskSecrets } from '#domain/model/masking';
import { iso } from '#domain/model/time';
import { openHandoverOf, requireOwnHandover } from '#domain/review/open-handover';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { DiffShelf } from './diff-shelf.js';

export async function uploadDiff(decisions: Decisions, call: Call<'upload_diff'>): Promise<Result<'upload_diff'>> {
  const { identifier: named, ...sent } = call.args;
  if (jsonBytes(sent.files) > diffLimits.bytes) {
    const cause = `The diff's files are over the limit of ${diffLimits.bytes / 1024} KiB.`;
    throw new Refusal('TOO_LARGE', `${cause} Send the largest with "omitted" in place of "hunks".`);
  }
  const shelf = shelfOf(decisions, call);
  const crowd = await shelf.crowd();
  const { identifier, spare, jumps, ...times } = await decisions.inProject(call, (context) => {
    const { project } = context;
    const { issue } = project.node(named);
    return {
      identifier: issue.identifier,
      handedOverAt: requireOwnHandover(context, issue, sent.commit).at,
      at: iso(project.now),
      jumps: project.corrections.length,
      spare: crowd.find((other) => !openHandoverOf(context, project.node(other).issue)),
    };
  });
  const { member, agent } = call.context.caller;
  const files = sent.files.map(masked);
  const isMasked = JSON.stringify(files) !== JSON.stringify(sent.files);
  const diff = { ...sent, files, isMasked, by: member, machine: agent.machine ?? null, ...times };
  return { isKept: await shelf.keep(identifier, diff, spare, jumps) };
}

export async function getDiff(decisions: Decisions, call: Call<'get_diff'>): Promise<Result<'get_diff'>> {
  const { commit } = call.args;
  const identifier = await decisions.inProject(
    call,
    ({ project }) => project.node(call.args.identifier).issue.identifier,
  );
  const diff = await shelfOf(decisions, call).read(identifier);
  return { diff: commit === undefined || diff?.commit === commit ? diff : null };
}

function shelfOf({ engine }: Decisions, { context }: Call): DiffShelf {
  return new DiffShelf(engine.store.records, context.project!);
}

/** A line's first character is no part of its text, though a secret's shape may allow it. */
function masked(file: DiffFile): DiffFile {
  const mask = (line: string): string => line[0] + maskSecrets(line.slice(1));
  return { ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(mask) })) };
}
