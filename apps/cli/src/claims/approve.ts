import type { RepositoryContext } from '#agent/claims/context';
import { orNothing } from '#agent/claims/worktree-reports';
import type { ProjectOptions } from '#agent/connection';
import { startBackgroundLander } from '#agent/delivery/background-lander';
import { deliversFromHere, seeToLanding } from '#agent/delivery/keep-landing';
import { landingOf } from '#agent/delivery/landings';
import type { QueuedLanding } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { reachCommit } from '#workspace/repository/fetch';
import { askGit } from '#workspace/repository/git';
import { baseOfIssue } from '#workspace/worktrees/issue-record';
import { approveText, isAboutText, type TextOptions } from '../forge/approve-text.js';
import { printNotice, printResult } from '../terminal/output.js';
import { questions } from '../terminal/questions.js';
import { statusInWords } from '../terminal/status-words.js';
import { terminalContext } from './terminal-context.js';

interface ApproveOptions extends TextOptions, ProjectOptions {
  commit?: string;
}

/** The server refuses any commit but the one that waits, so a later handover is never approved unseen. */
export async function approve(named: string, options: ApproveOptions): Promise<void> {
  const context = await terminalContext(options, named);
  const { client } = context;
  const { issue } = await client.call('get_issue', { identifier: named });
  const { identifier } = issue;
  if (options.commit === undefined && isAboutText(issue, options)) return approveText(client, issue, options);
  const landing = await landingOf(client, identifier);
  if (!landing)
    throw new Refusal('NOT_ELIGIBLE', `${identifier} is ${statusInWords(issue)}, so there is no merge to approve.`);

  const seen = options.commit?.trim().toLowerCase();
  if (seen !== undefined && !/^[0-9a-f]{7,64}$/.test(seen))
    throw new Refusal(
      'INVALID',
      `Give --commit at least 7 characters of a hash, as \`dibs show ${identifier}\` prints it.`,
    );
  const commit = seen === undefined || landing.commit.startsWith(seen) ? landing.commit : seen;
  if (seen === undefined && !options.json) printNotice(await describe(context, landing));
  const ask = seen === undefined && !options.yes ? await questions() : undefined;
  if (ask && !(await ask.confirm(`Let commit ${commit.slice(0, 12)} land?`)))
    return printResult(options, { approved: false, commit }, () => `${identifier} is not approved.`);

  const result = await client.call('approve', { identifier, commit });
  const warnings = await seeToLanding(context, [result.issue]);
  // The gateway may have merged it already, and then only a lander's clean-up is left to do.
  if (landing.isShipped && deliversFromHere(context) && !(await orNothing(landingOf(client, identifier))))
    await orNothing(startBackgroundLander(context.repository!));
  printResult(
    options,
    { ...result, approved: true, commit, warnings },
    () => `Approved commit ${commit.slice(0, 12)} of ${identifier}. ${whatFollows(landing)}`,
  );
}

function whatFollows({ isShipped, pullRequest }: QueuedLanding): string {
  if (isShipped === undefined) return 'It lands once it passes the tests.';
  if (pullRequest?.waitsFor === 'no-checks') return 'Its pull request now waits for no check, but for a required one.';
  return 'Its pull request is merged once its checks and reviews have passed.';
}

async function describe({ repository }: RepositoryContext, landing: QueuedLanding): Promise<string> {
  const { identifier, title, commit, authors, branch } = landing;
  const address = landing.pullRequest?.url
    ? `\nPull request: ${landing.pullRequest.url}\n${landing.pullRequest.message}`
    : '';
  const heading = `${identifier}: ${title}\nCommit ${commit.slice(0, 12)} on ${branch}, by ${authors.join(', ')}${address}`;
  if (!repository || !(await reachCommit(repository, commit))) return `${heading}\nThat commit is out of reach here.`;
  const { name } = await baseOfIssue(repository, identifier);
  const stat = ['diff', '--no-color', '--stat', '--stat-count=30', '--end-of-options', `${name}...${commit}`, '--'];
  const changes = await askGit(repository.mainCheckout, stat);
  return [heading, changes, `To read it: git diff ${name}...${commit.slice(0, 12)}`].filter(Boolean).join('\n');
}
