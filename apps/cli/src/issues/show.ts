import type { ProjectOptions } from '#agent/connection';
import type { Checkpoint, IssueDetail } from '#contract/results';
import { waitInWords } from '#contract/vocabulary';
import { issueInHand } from '../claims/issue-worktree.js';
import { terminalContext } from '../claims/terminal-context.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { wholeDetail } from './whole.js';

export async function show(named: string | undefined, options: OutputOptions & ProjectOptions): Promise<void> {
  const context = await terminalContext(options, named);
  const detail = await wholeDetail(context.client, await issueInHand(context, named));
  printResult(options, detail, () => describe(detail));
}

function describe({ issue, holder, why, checkpoint, handoff, relations, comments }: IssueDetail): string {
  const facts = Object.entries({
    status: (issue.waitingFor ? waitInWords[issue.waitingFor] : issue.status) + (issue.work ? '' : ', for a person'),
    priority: issue.priority + (issue.effectivePriority === issue.priority ? '' : `. ${why.rank}`),
    labels: issue.labels.join(', '),
    assignee: issue.assignee,
    due: issue.dueAt,
    touches: issue.touches.join(', '),
    branch: issue.branch,
    holder:
      holder &&
      [holder.member, holder.runtime, holder.machine, `until ${holder.claimExpiresAt}`].filter(Boolean).join(', '),
    resume: holder?.resumeId,
    source: issue.source && `${issue.source.format} ${issue.source.id}`,
  }).flatMap(([name, value]) => (value ? [`  ${name.padEnd(9)} ${value}`] : []));
  const links = relations.map((one) => [one.type.replace('_', ' '), one.identifier, one.status, one.title]);
  return [
    [`${issue.identifier}: ${issue.title}`, ...facts].join('\n'),
    why.standing === 'ready' ? 'Ready.' : why.keptBack.join('\n'),
    issue.body.trim(),
    links.length > 0 && table(['LINK', 'ISSUE', 'STATUS', 'TITLE'], links),
    checkpoint && `Checkpoint by ${checkpoint.by} at ${checkpoint.at}${whereOf(checkpoint)}:\n${checkpoint.note}`,
    handoff && `Handoff: ${handoff}`,
    ...comments.map(({ by, at, body }) => `Comment by ${by} at ${at}:\n${body.trimEnd()}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function whereOf({ commit, machine, pushed }: Checkpoint): string {
  if (commit === undefined) return '';
  return `, commit ${commit.slice(0, 12)}${pushed === false ? ` (not pushed from ${machine ?? 'its machine'})` : ''}`;
}
