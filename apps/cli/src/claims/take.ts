import { Refusal } from '#contract/refusal';
import type { EmptyPull, Grant } from '#contract/results';
import type { WorkKind } from '#contract/vocabulary';
import { shellWords } from '#workspace/shell-words';
import { issueOfFolder } from '#workspace/worktrees/list';
import type { OpenedWorktree } from '#workspace/worktrees/open';
import { isRunning, processRef } from '#workspace/worktrees/processes';
import { reasonFor } from '#contract/empty-pull';
import { standingRulesIn } from '#contract/rules';
import type { ProjectOptions } from '../connection.js';
import { currentFolder } from '../home/bindings.js';
import { exitCodes, type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';
import { unmergedBlockerWarnings } from './blockers.js';
import { HeldClaim, isClaimLost, type Keepers, storedClaim } from './held-claim.js';
import { issueInHand, openIssueWorktree, requireWorktreeBase } from './issue-worktree.js';
import { runShell, whileRenewing } from './shell.js';
import { type Site, terminalSite } from './site.js';
import { orNothing, reportWorktrees } from './worktree-reports.js';

export interface TakeOptions extends OutputOptions, ProjectOptions {
  shell?: boolean;
  printPath?: boolean;
  worktree: boolean;
  base?: string;
  label?: string[];
  kind?: WorkKind;
  allLanes?: boolean;
  wait?: number;
  allowOverlap?: boolean;
}

interface Taken {
  grant: Grant & { rules: string };
  claim: HeldClaim;
}

/** `dibs claim` with no identifier takes the issue of the worktree that it is in, or else the next. */
export async function claim(named: string | undefined, options: TakeOptions): Promise<void> {
  const site = await terminalSite(options, named);
  return take(site, named ?? (await issueOfFolder(currentFolder(), site.project)), options);
}

export async function next(options: TakeOptions): Promise<void> {
  return take(await terminalSite(options), undefined, options);
}

async function take(site: Site, identifier: string | undefined, options: TakeOptions): Promise<void> {
  if (options.worktree) await requireWorktreeBase(site, options.base);
  await orNothing(reportWorktrees(site));
  const keepers = { shell: options.shell ? processRef() : undefined };
  const taken = await (identifier === undefined
    ? pull(site, keepers, options)
    : claimNamed(site, identifier, keepers, options));
  if (!('claim' in taken)) {
    if (options.json) printResult(options, taken, () => '');
    else printNotice(reasonFor(taken.counts, 'person'));
    process.exitCode = exitCodes.nothingReady;
    return;
  }

  const { grant, claim } = taken;
  await whileRenewing(claim, grant, async () => {
    const worktree = options.worktree ? await openOrRelease(site, taken, options) : undefined;
    const blockers = worktree && (await orNothing(unmergedBlockerWarnings(site.repository!, grant, options.base)));
    const warnings = [...(worktree?.warnings ?? []), ...(blockers ?? [])];
    const path = worktree?.path ?? null;
    printWarnings(warnings);
    if (options.printPath) printNotice(describe(grant, worktree));
    printResult(options, { ...grant, path, ports: worktree?.ports ?? null, warnings }, () =>
      options.printPath ? path! : describe(grant, worktree) + (options.shell ? '' : nextSteps(grant, path)),
    );
    if (options.shell) await runShell(claim, worktree);
  });
}

async function pull(site: Site, keepers: Keepers, options: TakeOptions): Promise<Taken | EmptyPull> {
  const { label: labels, kind, allLanes, wait: waitSeconds } = options;
  const grant = await site.client.call('next_issue', { labels, kind, allLanes, waitSeconds });
  return grant.issue === null ? grant : { grant, claim: await HeldClaim.keep(site, grant, keepers) };
}

/** Resumes this machine's own claim, unless a live agent or shell keeps it. */
async function claimNamed(site: Site, identifier: string, keepers: Keepers, options: TakeOptions): Promise<Taken> {
  const stored = storedClaim(site.server, identifier);
  if (stored && !isRunning(stored.proxy) && !isRunning(stored.shell)) {
    const claim = new HeldClaim(site, stored);
    try {
      const alone = { proxy: undefined, window: undefined, resumeId: undefined, inWave: undefined };
      return { claim, grant: await claim.takeOver({ ...alone, ...keepers }) };
    } catch (error) {
      if (!isClaimLost(error)) throw error;
    }
  }
  const grant = await site.client.call('claim_issue', { identifier, allowOverlap: options.allowOverlap });
  return { grant, claim: await HeldClaim.keep(site, grant, keepers) };
}

async function openOrRelease(
  site: Site,
  { grant, claim }: Taken,
  { base, shell }: TakeOptions,
): Promise<OpenedWorktree> {
  const { identifier } = claim;
  const occupant = { pid: process.pid, label: shell ? 'dibs next --shell' : 'dibs' };
  try {
    return await openIssueWorktree(site, { identifier, branch: grant.branch, base, occupant });
  } catch (error) {
    const outcome = await claim.release().then(
      () => `The claim on ${identifier} was released.`,
      () => `Give the claim back with \`dibs release ${identifier}\`.`,
    );
    throw new Refusal(error instanceof Refusal ? error.code : 'CONFLICT', `${(error as Error).message} ${outcome}`);
  }
}

/** `dibs worktree`: for a claim that came without one, as an agent's does. */
export async function prepareWorktree(
  named: string | undefined,
  options: OutputOptions & ProjectOptions,
): Promise<void> {
  const site = await terminalSite(options, named);
  await requireWorktreeBase(site, undefined);
  const identifier = await issueInHand(site, named);
  const stored = storedClaim(site.server, identifier);
  if (!stored)
    throw new Refusal('CLAIM_REQUIRED', `Nobody here holds ${identifier}. Run \`dibs claim ${identifier}\`.`);
  const opened = await openIssueWorktree(site, { identifier, branch: stored.branch, companionPid: stored.proxy?.pid });
  const { path, branch, ports, warnings } = opened;
  printWarnings(warnings);
  if (!options.json) printNotice(`${identifier} has the ports ${ports.first} to ${ports.last}.`);
  printResult(options, { identifier, path, branch, ports, warnings }, () => path);
}

function describe(grant: Taken['grant'], worktree: OpenedWorktree | undefined): string {
  const { issue, checkpoint, handoff, closedBlockers } = grant;
  const facts = [
    `Claimed ${issue.identifier}${issue.status === 'review' ? ' for review' : ''}: ${issue.title}`,
    `  branch    ${worktree?.branch ?? grant.branch}`,
    worktree && `  worktree  ${worktree.path}${worktree.source === 'base' ? '' : ' (resumed)'}`,
    worktree && `  ports     ${worktree.ports.first} to ${worktree.ports.last}`,
    `  lease     until ${grant.claimExpiresAt}`,
  ];
  const rules = standingRulesIn(grant.rules);
  return [
    facts.filter(Boolean).join('\n'),
    issue.body.trim(),
    grant.truncated && `That is not all of it: run \`dibs show ${issue.identifier}\`.`,
    checkpoint && `Checkpoint by ${checkpoint.by}: ${checkpoint.note}`,
    handoff && `Handoff: ${handoff}`,
    ...closedBlockers.map((one) => one.note && `From ${one.identifier} (${one.outcome}): ${one.note}`),
    rules && `Rules: ${rules}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function nextSteps({ issue }: Grant, path: string | null): string {
  const finish =
    issue.status === 'review' ? '`dibs done` or `dibs review --send-back`' : '`dibs done` or `dibs review`';
  return `\n\nNext: ${path ? `${shellWords(['cd', path])}, then ` : ''}work, and end with ${finish}.`;
}
