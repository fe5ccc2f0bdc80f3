import { jsonBytes } from '#contract/bytes';
import type { Result } from '#contract/operations';
import { type DiffFile, diffLimits } from '#contract/operations/review';
import { Refusal } from '#contract/refusal';
import { maskSecrets } from '#domain/model/masking';
import type { Steps } from '#domain/model/steps';
import { iso } from '#domain/model/time';
import { openHandoverOf, requireOwnHandover } from '#domain/review/open-handover';
import { Pace } from '#engine/pauses';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { DiffShelf } from './diff-shelf.js';

const linesPerStep = 500;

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
  const isMasked = await new Pace().take(maskLines(sent.files));
  const diff = { ...sent, isMasked, by: member, machine: agent.machine ?? null, ...times };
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

/** Masks them in place, and says if there was anything to mask. */
function* maskLines(files: DiffFile[]): Steps<boolean> {
  let isMasked = false;
  for (const { lines } of files.flatMap(({ hunks }) => hunks)) {
    for (const [index, line] of lines.entries()) {
      if (index % linesPerStep === 0) yield;
      // A line's first character is no part of its text, though a secret's shape may allow it.
      lines[index] = line[0] + maskSecrets(line.slice(1));
      isMasked ||= lines[index] !== line;
    }
  }
  return isMasked;
}
