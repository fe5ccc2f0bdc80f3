import type { SteeringNote } from '#contract/operations/jobs';
import type { Checkpoint, ClosedBlocker, Comment, Issue } from '#contract/results';
import { testProgram } from '../commands/test-command.js';

/** What a worker is told about its issue, with nothing cut. */
export interface Assignment {
  issue: Issue;
  checkpoint: Checkpoint | null;
  comments: Comment[];
  closedBlockers: ClosedBlocker[];
  standingRules: string;
}

interface Round {
  /** What the last round left to mend. */
  feedback?: string;
  verify?: string;
  scratch: string;
  /** The worktree's variables. */
  env: Record<string, string>;
}

const commentsShown = 10;
const maxDiffCharacters = 400_000;

const section = (heading: string, text: string | undefined): string[] => (text ? [`## ${heading}\n\n${text}`] : []);

function issueSections({ issue, standingRules }: Assignment, notes: SteeringNote[]): string[] {
  return [
    `# ${issue.identifier}: ${issue.title}`,
    ...(issue.body ? [issue.body] : []),
    ...section('Files that it is expected to change', issue.touches.join('\n')),
    ...section('Rules of this project', standingRules),
    ...section('Notes from the people who watch this job', notes.map(({ by, note }) => `${by}: ${note}`).join('\n\n')),
  ];
}

/** With the values, since a preset's worker may run no command that names a variable. */
const howToWork = ({ scratch, env }: Round): string =>
  "You are in this issue's own worktree, on its branch, and nobody is at the keyboard. Make the change here. Do not " +
  'commit, switch branches, push, or claim or close issues: the runner holds the claim, commits what you leave, and ' +
  `has it checked. Keep temporary files in ${scratch} ($DIBS_SCRATCH), and use the ports from ` +
  `${env.DIBS_PORT_FIRST} to ${env.DIBS_PORT_LAST} ($DIBS_PORT_FIRST to $DIBS_PORT_LAST).`;

const howToEnd = `End with a short account of what you did, and then one of these as your very last line:

- "STATUS: done" if the change is complete.
- "STATUS: question" if you cannot go on without a person. Your account is then the question.
- "STATUS: no-change" if the issue needs no change. Say why.`;

export function workerBrief(assignment: Assignment, notes: SteeringNote[], round: Round): string {
  const { feedback, verify } = round;
  const tests =
    verify && `Run the tests before you end. If you may not run this line, run ${testProgram}.\n\n${verify}`;
  const { checkpoint, comments, closedBlockers } = assignment;
  const blockers = closedBlockers.map(({ identifier, title, outcome, note, unmerged, repository }) =>
    `- ${identifier} (${outcome}${unmerged ? ', not yet merged' : ''}${repository ? `, in the repository ${repository}` : ''}): ${title}\n  ${note ?? ''}`.trimEnd(),
  );
  const remarks = comments.slice(-commentsShown).map(({ by, at, body }) => `${by}, ${at}: ${body}`);
  return `${[
    ...issueSections(assignment, notes),
    ...section('Closed issues that it waited on', blockers.join('\n')),
    ...section('Last checkpoint', checkpoint?.note),
    ...section('Latest comments', remarks.join('\n\n')),
    ...section('What to mend in this round', feedback),
    ...section('How to work', howToWork(round)),
    ...section('Tests', tests),
    ...section('How to end', howToEnd),
  ].join('\n\n')}\n`;
}

export function reviewerBrief(assignment: Assignment, notes: SteeringNote[], diff: string, range: string): string {
  const rest =
    diff.length > maxDiffCharacters ? `\n[Cut here. Read the rest in the files, or with: git diff ${range}]` : '';
  return `${[
    ...issueSections(assignment, notes),
    ...section('The change', diff.slice(0, maxDiffCharacters) + rest),
    ...section(
      'How to review',
      'Someone else made this change. Judge whether it does what the issue asks, and does it soundly. Edit nothing. ' +
        'List what must be mended, if anything. Your last line must be "VERDICT: approve" or "VERDICT: changes", ' +
        'without the quotes.',
    ),
  ].join('\n\n')}\n`;
}
