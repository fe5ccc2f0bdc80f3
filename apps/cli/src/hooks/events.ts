import type { RepositoryContext } from '#agent/claims/context';
import { storedClaims } from '#agent/claims/held-claim';
import { type StoredClaim, updateKeystore } from '#agent/home/keystore';
import { isSameProcess, ownWindow } from '#agent/proxy/window';
import { quoted, Refusal } from '#contract/refusal';
import type { IssueDetail } from '#contract/results';
import { issueOfFolder } from '#workspace/worktrees/issue-names';
import { findIssueWork } from '#workspace/worktrees/ownership';
import { isRunning } from '#workspace/worktrees/processes';

export type HookInput = Partial<Record<'session_id' | 'cwd' | 'task_subject' | 'teammate_name', string>>;

type Objection = (context: RepositoryContext, input: HookInput) => Promise<string | undefined>;

const nudgesKept = 100;

/** Why a step of an agent team must not happen yet, if there is a reason. */
export const objections = {
  // Once for each issue: a teammate that cannot or will not take it would otherwise never be let go.
  'teammate-idle': async ({ client, server }, { session_id: session, teammate_name: teammate }) => {
    const [next] = (await client.call('next_batch', { n: 1 })).issues;
    if (!next) return undefined;
    const nudge = JSON.stringify([server, session, teammate, next.issue.identifier]);
    const isNew = await updateKeystore((keystore) => {
      const { nudges = [] } = keystore;
      keystore.nudges = [...new Set([...nudges, nudge])].slice(-nudgesKept);
      return !nudges.includes(nudge);
    });
    return isNew
      ? 'Dibs has ready work. Call next_issue, and work on what it gives you. Stop only when it gives you nothing.'
      : undefined;
  },
  'task-created': async (context, input) => {
    const unclaimed = (await namedIssues(context, input)).find(
      (one) => one.why.standing !== 'closed' && !isHeldHere(context, one),
    );
    if (!unclaimed) return undefined;
    const { identifier } = unclaimed.issue;
    return unclaimed.holder
      ? `This task names ${identifier}, which another agent holds. Call next_issue for other work.`
      : `This task names ${identifier}, which you have not claimed. Call claim_issue, then create the task again.`;
  },
  'task-completed': async (context, input) => {
    // A claimed review is the reviewer's, and no longer part of the author's task.
    const isHanging = (one: IssueDetail): boolean =>
      isHeldHere(context, one) && (one.issue.status !== 'review' || /\breview/i.test(input.task_subject!));
    const hanging = (await namedIssues(context, input)).find(isHanging);
    return (
      hanging &&
      `${hanging.issue.identifier} is still claimed. Finish it with save_issue (status done or review), or call release_issue with a note. Then complete the task.`
    );
  },
} satisfies Record<string, Objection>;

/** Only the subject counts: a description may mention other issues in passing. */
async function namedIssues({ client, project }: RepositoryContext, input: HookInput): Promise<IssueDetail[]> {
  const named = input.task_subject?.toUpperCase().match(new RegExp(`\\b${project}-\\d+\\b`, 'g')) ?? [];
  const issues: IssueDetail[] = [];
  for (const identifier of new Set(named)) {
    try {
      issues.push(await client.call('get_issue', { identifier }));
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'NOT_FOUND') throw error;
    }
  }
  return issues;
}

/** Teammates may each run in a process of their own, so any claim from this machine counts. */
function isHeldHere({ server }: RepositoryContext, { issue, holder }: IssueDetail): boolean {
  return storedClaims(server).some(
    ({ identifier, session }) => identifier === issue.identifier && holder?.session.endsWith(`:${session}`),
  );
}

/** Tells an agent that has lost its context what it holds. Empty if that is nothing. */
export async function briefing(
  context: RepositoryContext,
  { session_id: resumeId }: HookInput,
  folder: string,
): Promise<string> {
  const window = ownWindow();
  const here = await issueOfFolder(folder, context.project);
  const isOurs = (claim: StoredClaim): boolean =>
    isSameProcess(claim.window, window) ||
    (resumeId !== undefined && claim.resumeId === resumeId) ||
    (claim.identifier === here && !isRunning(claim.proxy));
  const lines: string[] = [];
  for (const { identifier, branch, inWave, token } of storedClaims(context.server).filter(isOurs)) {
    if (!identifier.startsWith(`${context.project}-`)) continue;
    const detail = await context.client.call('get_issue', { identifier });
    if (!isHeldHere(context, detail)) continue;
    const path = context.repository && (await findIssueWork(context.repository, identifier)).worktrees[0]?.path;
    const facts = [`branch ${branch}`, path && `worktree ${path}`, inWave && `claimToken ${token}`];
    lines.push(`- ${identifier} ${quoted(detail.issue.title)}: ${facts.filter(Boolean).join(', ')}`);
  }
  if (lines.length === 0) return '';
  return [
    'This window still holds these Dibs issues:',
    ...lines,
    'Call get_issue for each to read its checkpoint, and go on with it, or give it back with release_issue. You need no claimToken but those shown here.',
  ].join('\n');
}
