import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { ForgeStatus } from '#contract/operations/forge';
import { exitCodes, type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { deedsInWords, lastChangeInWords, optionsInWords, troubleInWords } from './words.js';

type Options = OutputOptions & ProjectOptions;

const indented = (heading: string, lines: string[]): string =>
  [heading, ...lines.map((line) => `  ${line}`)].join('\n');

export async function forgeStatus(options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('forge_status', {});
  const none = 'No forge is connected. An owner connects one with `dibs forge connect github|gitea OWNER/REPO`.';
  printResult(options, result, () => result.connections.map(describe).join('\n\n') || none);
}

export async function sync(options: Options): Promise<void> {
  const client = await connectToProject(options);
  let result = await client.call('sync_forge', { waitSeconds: 5 });
  if (!result.finished && !options.json) printNotice('The round is a long one. It goes on if you stop waiting.');
  while (!result.finished) result = await client.call('sync_forge', { askedAt: result.askedAt });

  const { connections } = result;
  printResult(options, { connections }, () => connections.map(describeRound).join('\n'));
  if (!connections.every(isInStep)) process.exitCode = exitCodes.failed;
}

/** A fault of one issue does not count. */
function isInStep({ state, lastRound, syncedAt }: ForgeStatus): boolean {
  return state === 'ok' && lastRound !== null && syncedAt !== null && syncedAt >= lastRound.startedAt;
}

function describeRound(status: ForgeStatus): string {
  const did = status.lastRound?.did ?? {};
  const outcome = isInStep(status) ? `${deedsInWords(did)}.` : 'the round did not finish.';
  // Rounds run by themselves, so the one before may have done what the person came for.
  const earlier = Object.keys(did).length === 0 ? lastChangeInWords(status) : [];
  return indented(`${status.slug}: ${outcome}`, [...earlier, ...troubleInWords(status)]);
}

function describe(status: ForgeStatus): string {
  const { slug, kind, repository, webUrl, account, state, syncedAt, nextRoundAt, faults } = status;
  const counted = faults.length === 0 ? '' : `, with ${faults.length} ${faults.length === 1 ? 'fault' : 'faults'}`;
  const last = isInStep(status)
    ? `Last round at ${syncedAt}.`
    : `${syncedAt === null ? 'No round has finished yet' : `The last whole round was at ${syncedAt}`}.`;
  return indented(`${slug} on ${kind}${repository === null ? '' : `, for ${repository}`}: ${state}${counted}`, [
    `${webUrl}, as ${account}`,
    optionsInWords(status),
    `${last}${nextRoundAt === null ? '' : ` Next at ${nextRoundAt}.`}`,
    ...lastChangeInWords(status),
    ...troubleInWords(status),
  ]);
}
