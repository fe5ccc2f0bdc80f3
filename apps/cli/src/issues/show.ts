import type { ProjectOptions } from '#agent/connection';
import { landingOf } from '#agent/delivery/landings';
import type { QueuedLanding } from '#contract/operations/delivery';
import type { Checkpoint, Comment, Feedback, IssueDetail } from '#contract/results';
import { issueInHand } from '../claims/issue-worktree.js';
import { terminalContext } from '../claims/terminal-context.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { statusInWords } from '../terminal/status-words.js';
import { table } from '../terminal/table.js';
import { backgroundInWords } from './background-words.js';
import { feedbackInWords } from './feedback-words.js';
import { wholeDetail } from './whole.js';

export async function show(named: string | undefined, options: OutputOptions & ProjectOptions): Promise<void> {
  const context = await terminalContext(options, named);
  const detail = await wholeDetail(context.client, await issueInHand(context, named));
  const { identifier, waitingFor } = detail.issue;
  const landing = waitingFor === 'landing' ? await landingOf(context.client, identifier) : undefined;
  printResult(options, { ...detail, landing }, () => describe(detail, landing));
}

function describe(detail: IssueDetail, landing: QueuedLanding | undefined): string {
  const { issue, holder, why, checkpoint, handoff, relations } = detail;
  const facts = Object.entries({
    status: statusInWords(issue) + (issue.work ? '' : ', for a person'),
    priority: issue.priority + (issue.effectivePriority === issue.priority ? '' : `. ${why.rank}`),
    labels: issue.labels.join(', '),
    role: why.role,
    assignee: issue.assignee,
    due: issue.dueAt,
    touches: issue.touches.join(', '),
    repo: issue.repository,
    branch: issue.branch,
    preview: detail.previews
      ?.map(({ url, commit, machine }) => `${url} (${commit.slice(0, 12)}${machine ? `, on ${machine}` : ''})`)
      .join(', '),
    commit: landing?.commit,
    pr: detail.pullRequest?.url && `${detail.pullRequest.url} (${detail.pullRequest.state})`,
    'last try':
      landing?.lastAttempt &&
      `${landing.lastAttempt.reason ?? landing.lastAttempt.outcome}, at ${landing.lastAttempt.at}`,
    holder:
      holder &&
      [holder.member, holder.runtime, holder.machine, `until ${holder.claimExpiresAt}`].filter(Boolean).join(', '),
    resume: holder?.resumeId,
    source: issue.source && `${issue.source.format} ${issue.source.id}`,
    forge: issue.forgeIssue?.url,
  }).flatMap(([name, value]) => (value ? [`  ${name.padEnd(9)} ${value}`] : []));
  const links = relations.map((one) => [one.type.replace('_', ' '), one.identifier, statusInWords(one), one.title]);
  return [
    [`${issue.identifier}: ${issue.title}`, ...facts].join('\n'),
    why.standing === 'ready' ? 'Ready.' : why.keptBack.join('\n'),
    issue.body.trim(),
    links.length > 0 && table(['LINK', 'ISSUE', 'STATUS', 'TITLE'], links),
    ...backgroundInWords(detail),
    checkpoint && `Checkpoint by ${checkpoint.by} at ${checkpoint.at}${whereOf(checkpoint)}:\n${checkpoint.note}`,
    handoff && `Handoff: ${handoff}`,
    ...remarksOf(detail).map(feedbackInWords),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Comments and feedback, oldest first. Much is both, and its feedback says more of where it came from. */
function remarksOf({ comments, feedback = [] }: IssueDetail): Feedback[] {
  const isFeedback = ({ at, body }: Comment): boolean => feedback.some((one) => one.at === at && one.text === body);
  const others = comments.filter((comment) => !isFeedback(comment));
  const remarks = [
    ...feedback,
    ...others.map(({ by, at, body }) => ({ kind: 'comment' as const, by, at, text: body })),
  ];
  return remarks.sort((a, b) => a.at.localeCompare(b.at));
}

function whereOf({ commit, machine, pushed }: Checkpoint): string {
  if (commit === undefined) return '';
  return `, commit ${commit.slice(0, 12)}${pushed === false ? ` (not pushed from ${machine ?? 'its machine'})` : ''}`;
}
