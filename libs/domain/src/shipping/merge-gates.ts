import type { PullRequestWait } from '#contract/pull-requests';
import { deliveryOf } from '../delivery/events.js';
import type { Issue } from '../model/issue.js';
import { maskSecrets } from '../model/masking.js';
import { someOf } from '../model/words.js';
import type { Project } from '../project/project.js';
import { type Shipment, shippingOf } from './events.js';
import { conflict, type Finding, isNew } from './findings.js';
import { type Sighting, standingReviews } from './sighting.js';

/** What the first gate that is shut asks for. */
export type Obstacle =
  | { next: 'wait'; waitsFor: PullRequestWait; message: string }
  | { next: 'return'; finding: Finding }
  | { next: 'mark-ready' };

export const gateTimes = {
  /** How long a forge may take to show a push, or to stop reporting a conflict that is none. */
  settleMs: 30_000,
  /** How long checks get to appear, where nothing says that there will be any. */
  quietMs: 20_000,
  /** After so long, checks that should appear and have not are a matter for a person. */
  patienceMs: 600_000,
} as const;

interface Case {
  project: Project;
  issue: Issue;
  shipment: Shipment;
  seen: Sighting;
}

/** Undefined if the shipped commit may be merged now. Findings that are new must have been dealt with before. */
export function obstacleTo(facts: Case): Obstacle | undefined {
  for (const gate of [sameCommit, noConflict, checksPass, outOfDraft, reviewsApprove, personApproves]) {
    const obstacle = gate(facts);
    if (obstacle) return obstacle;
  }
  return undefined;
}

/** What the author has been told once, and has handed over again, would only go round in circles. */
export function returnOnce(issue: Issue, finding: Finding, cause: string): Obstacle {
  return isNew(issue, finding) ? { next: 'return', finding } : unmended(issue, cause);
}

function unmended({ identifier }: Issue, cause: string): Obstacle {
  const next = `Mend that on the forge, or send it back with \`dibs review ${identifier} --send-back NOTE\``;
  return wait('unmended', `${cause}, and its author has handed the same commit over again. ${next}.`);
}

function wait(waitsFor: PullRequestWait, message: string): Obstacle {
  return { next: 'wait', waitsFor, message };
}

function sameCommit({ project, issue, shipment, seen }: Case): Obstacle | undefined {
  const { head, branch, base } = shipment;
  if (seen.baseBranch !== base)
    return wait(
      'refused',
      `It is aimed at ${seen.baseBranch}, not at ${base}. Change that back, or merge it yourself.`,
    );
  if (seen.headCommit === head) return undefined;
  if (!shipment.hasArrived && project.now < shipment.at + gateTimes.settleMs)
    return wait('forge', `The forge does not show ${head.slice(0, 12)} yet.`);
  const cause = `Someone has moved ${branch} to ${seen.headCommit.slice(0, 12)}, and Dibs merges only ${head.slice(0, 12)}, which was handed over.`;
  const next = `Merge it yourself, or have its author take that in: \`dibs review ${issue.identifier} --send-back NOTE\``;
  return wait('head-moved', `${cause} ${next}.`);
}

function noConflict({ project, issue, shipment, seen }: Case): Obstacle | undefined {
  if (seen.mergeability !== 'conflicts') return undefined;
  const cause = `It conflicts with ${shipment.base}`;
  const { waitsFor, at } = shipment.wait;
  // Gitea says the same while it is still working that out.
  const isSure = waitsFor === 'conflict' && project.now >= at + gateTimes.settleMs;
  if (isSure || !isNew(issue, conflict(shipment))) return returnOnce(issue, conflict(shipment), cause);
  return wait('conflict', `It may conflict with ${shipment.base}, and goes back to its author if it does.`);
}

function checksPass(facts: Case): Obstacle | undefined {
  const { project, issue, shipment, seen } = facts;
  const named = (state: string): string[] => seen.checks.flatMap((check) => (check.state === state ? check.name : []));
  if (named('failed').length > 0) return unmended(issue, `A check has failed (${someOf(named('failed'))})`);
  if (named('pending').length > 0) return wait('checks', `Checks are running: ${someOf(named('pending'))}.`);

  const { failedChecks, hasHadChecks } = shippingOf(issue);
  const required = seen.rules.checks.filter((name) => !seen.checks.some((check) => isNamed(check.name, name)));
  const failedBefore = failedChecks.filter((name) => !seen.checks.some((check) => maskSecrets(check.name) === name));
  const missing = [...new Set([...required, ...failedBefore])];
  const hasPassed = named('passed').length > 0;
  const waitedMs = project.now - (shipment.readyAt ?? shipment.at);
  const notYet = wait('checks', missing.length > 0 ? `Not reported yet: ${someOf(missing)}.` : 'No check has run yet.');
  if (hasPassed && missing.length === 0) {
    // What was skipped for the draft may be about to run.
    const mayRun = named('skipped').length > 0 && shipment.readyAt !== null && waitedMs < gateTimes.quietMs;
    return mayRun ? wait('checks', 'Checks that were skipped for the draft may still start.') : undefined;
  }
  if (waitedMs < gateTimes.quietMs) return notYet;
  // Some checks never run on a draft.
  if (seen.draft) return outOfDraft(facts);

  const isRequired = required.length > 0 || (project.settings.requireVerify && !hasPassed);
  const isExpected = missing.length > 0 || (seen.checks.length === 0 && (seen.othersHaveChecks || hasHadChecks));
  if (!isRequired && (!isExpected || shipment.mayGoUnchecked)) return undefined;
  if (waitedMs < gateTimes.patienceMs) return notYet;
  const otherwise = isRequired ? 'merge it yourself' : `let it go unchecked with \`dibs approve ${issue.identifier}\``;
  return wait('no-checks', `${lackInWords(required, failedBefore)}. Start the checks, or ${otherwise}.`);
}

function lackInWords(required: string[], failedBefore: string[]): string {
  if (required.length > 0) return `A required check has not reported: ${someOf(required)}`;
  if (failedBefore.length > 0) return `A check that failed before has not reported: ${someOf(failedBefore)}`;
  return 'No check has run on it';
}

/** Gitea's required checks are patterns. */
function isNamed(name: string, pattern: string): boolean {
  let from = 0;
  const parts = pattern.split('*');
  if (parts.length === 1) return name === pattern;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.startsWith(parts[0]!) && name.endsWith(parts.at(-1)!);
}

function outOfDraft({ shipment, seen }: Case): Obstacle | undefined {
  if (!seen.draft) return undefined;
  if (shipment.readyAt === null) return { next: 'mark-ready' };
  return wait('review', 'Someone has made it a draft again. It goes on once they mark it as ready.');
}

function reviewsApprove({ shipment: { head }, seen }: Case): Obstacle | undefined {
  const reviews = standingReviews(seen.reviews);
  const objectors = reviews.filter(({ state }) => state === 'changes_requested').map(({ author }) => author);
  if (objectors.length > 0) return wait('review', `${someOf(objectors)} requested changes, and must review it again.`);
  // Whoever approved an earlier commit has not seen this one.
  const needed = Math.max(seen.rules.approvals, Math.min(1, reviews.length));
  const given = reviews.filter(({ commit }) => commit === head).length;
  if (given >= needed) return undefined;
  return wait('review', `It has ${given} of the ${needed} approving reviews that ${head.slice(0, 12)} needs.`);
}

function personApproves({ project, issue, seen }: Case): Obstacle | undefined {
  if (project.settings.mergeApproval === 'auto' || deliveryOf(issue).isApproved) return undefined;
  const caution = seen.checks.some(({ state }) => state === 'passed') ? '' : ' No check has run on it.';
  return wait('approval', `A person must approve its merge, with \`dibs approve ${issue.identifier}\`.${caution}`);
}
