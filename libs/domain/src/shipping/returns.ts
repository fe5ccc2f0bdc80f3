import { landingLimits } from '#contract/operations/delivery';
import { jobLimits } from '#contract/operations/jobs';
import { backToAuthor } from '../claims/authors.js';
import { deliveryOf } from '../delivery/events.js';
import { parkAfterReturns } from '../delivery/landings.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { jobOf } from '../jobs/events.js';
import { tellHolder } from '../messages/messages.js';
import { landingOf } from '../model/issue.js';
import { abridged } from '../model/words.js';
import { type DecisionContext, emit } from '../project/context.js';
import { isAuthorsFault, shipmentOf } from './events.js';
import type { Finding } from './findings.js';

/** Gives the findings to the issue's author, as feedback. Work that awaits landing goes back to them, once for all. */
export function reportFindings(context: DecisionContext, node: IssueNode, findings: Finding[]): void {
  for (const { kind, ids, checks, note } of findings) {
    emit(context, node, { type: 'FindingReported', data: { kind, ids, checks, note } });
    tellHolder(context, node.issue, note);
  }
  const commit = landingOf(node.issue)?.commit;
  if (commit === undefined || findings.length === 0) return;

  if (jobOf(node.issue)) {
    // So that a job's page shows it, and its next round knows what to mend.
    const output = abridged(findings.map(({ note }) => note).join('\n\n'), jobLimits.gateOutputCharacters);
    emit(context, node, { type: 'GateRecorded', data: { gate: 'land', outcome: 'failed', round: 0, commit, output } });
  }
  const { reason } = findings[0]!;
  const { authors, returns } = deliveryOf(node.issue);
  const lane = backToAuthor(context, node.issue, authors[0]!);
  emit(context, node, { type: 'PullRequestReturned', data: { status: 'todo', commit, reason, ...lane } });
  if (isAuthorsFault(reason) && returns >= landingLimits.returns) parkAfterReturns(context, node, reason, returns + 1);
}

/** A person's own review of work that awaits its merge, by a pull request or by a lander. */
export function sendBackUnmerged(context: DecisionContext, node: IssueNode, remark: string): void {
  const shipment = shipmentOf(node.issue);
  const takeIn =
    shipment?.wait.waitsFor === 'head-moved'
      ? `\n\nSomeone else has pushed to ${shipment.branch}. Pull their commits into the branch before you finish.`
      : '';
  reportFindings(context, node, [{ reason: 'sent-back', kind: 'review', ids: [], note: remark + takeIn }]);
}
