import { jobLimits } from '#contract/operations/jobs';
import type { FeedbackKind } from '#contract/results';
import type { Issue } from '../model/issue.js';
import { maskedTail, maskSecrets } from '../model/masking.js';
import { excerpt, someOf } from '../model/words.js';
import { type SendBackReason, type Shipment, shippingOf } from './events.js';
import { type Check, type Review, type Sighting, standingReviews } from './sighting.js';

/** Something about a pull request that only its author can mend. */
export interface Finding {
  reason: SendBackReason;
  kind: FeedbackKind;
  ids: string[];
  checks?: string[];
  note: string;
}

/** One cause often fails every job of a matrix, so the rest are only named. */
export const checksWithLogs = 3;
const maxSummaryCharacters = 500;
const maxReviewCharacters = 20_000;

/** The failed checks of the last shipped commit that its author has not been given. */
export function newFailures<Seen extends Check>(issue: Issue, checks: Seen[]): Seen[] {
  const { lastHead, reported } = shippingOf(issue);
  return checks.filter((check) => check.state === 'failed' && !reported.includes(checkId(lastHead!, check)));
}

/** Failed checks and requested changes that its author has not been given. */
export function newFindings(issue: Issue, { checks, reviews }: Sighting): Finding[] {
  const failures = newFailures(issue, checks);
  const requests = standingReviews(reviews).filter(({ state }) => state === 'changes_requested');
  const findings = failures.length > 0 ? [failedChecks(shippingOf(issue).lastHead!, failures)] : [];
  return [...findings, ...requests.map(requestedChanges)].filter((finding) => isNew(issue, finding));
}

export function isNew(issue: Issue, { ids }: Finding): boolean {
  return ids.some((id) => !shippingOf(issue).reported.includes(id));
}

export function conflict({ head, base }: Shipment): Finding {
  const note = `Its pull request conflicts with ${base}. Merge ${base} into the branch, resolve the conflicts, and finish again.`;
  return { reason: 'merge-conflict', kind: 'landing', ids: [`conflict ${head}`], note };
}

export function outdated({ head, base }: Shipment): Finding {
  const note = `The forge merges only a branch that is up to date with ${base}. Merge ${base} into the branch, and finish again.`;
  return { reason: 'outdated', kind: 'landing', ids: [`outdated ${head}`], note };
}

/** The address tells a check's second run from its first, and two workflows' jobs of one name apart. */
function checkId(head: string, { name, url }: Check): string {
  return maskSecrets(`check ${head} ${name} ${url ?? ''}`.trimEnd());
}

function failedChecks(head: string, failures: Check[]): Finding {
  const told = failures.slice(0, checksWithLogs).map(({ name, summary, url, log }) => {
    const heading = `The check ${JSON.stringify(name)} failed on ${head.slice(0, 12)}${url ? `: ${url}` : '.'}`;
    const end = log && `The end of its log:\n${maskedTail(log.trimEnd(), jobLimits.gateOutputCharacters)}`;
    return [maskSecrets(heading), excerpt(maskSecrets(summary), maxSummaryCharacters), end].filter(Boolean).join('\n');
  });
  const others = failures.slice(checksWithLogs).map(({ name }) => JSON.stringify(name));
  const note = [...told, ...(others.length > 0 ? [`These failed too: ${someOf(others, 20)}.`] : [])].join('\n\n');
  const ids = failures.map((check) => checkId(head, check));
  return { reason: 'landing-failed', kind: 'check', ids, checks: failures.map(({ name }) => maskSecrets(name)), note };
}

function requestedChanges({ id, url, author, body, comments }: Review): Finding {
  const remarks = comments.map(({ path, line, body }) => `${path}${line === null ? '' : `:${line}`}: ${body.trim()}`);
  const text = [`${author} requested changes: ${url}`, body.trim(), ...remarks].filter(Boolean).join('\n\n');
  const note = excerpt(maskSecrets(text), maxReviewCharacters);
  return { reason: 'review-findings', kind: 'review', ids: [`review ${id} ${url}`], note };
}
