import type { SteeringNote } from '#contract/operations/jobs';
import type { ClosedBlocker, IssueDetail } from '#contract/results';
import { testProgram } from '../commands/test-command.js';
import { backgroundSections, remarkSections } from './others-words.js';

/** What a worker is told about its issue, with nothing cut. */
export interface Assignment extends IssueDetail {
  closedBlockers: ClosedBlocker[];
  standingRules: string;
}

interface Round {
  /** What the last round left to mend. */
  setback?: string;
  verify?: string;
  scratch: string;
  /** The worktree's variables. */
  env: Record<string, string>;
}

const maxDiffCharacters = 400_000;

const section = (heading: string, text: string | undefined): string[] => (text ? [`## ${heading}\n\n${text}`] : []);

function issueSections(assignment: Assignment, notes: SteeringNote[]): string[] {
  const { issue, standingRules, role } = assignment;
  return [
    `# ${issue.identifier}: ${issue.title}`,
    ...(issue.body ? [issue.body] : []),
    ...section('Files that it is expected to change', issue.touches.join('\n')),
    ...section('Rules of this project', standingRules),
    ...section(`Instructions for the role ${role?.name}, whose work this is`, role?.instructions),
    ...section('Notes from the people who watch this job', notes.map(({ by, note }) => `${by}: ${note}`).join('\n\n')),
    ...backgroundSections(assignment),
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

const howToEndAParent =
  '\n\nThis issue has children, whose work is finished. Check that they did all that it asks. If they did, change ' +
  'nothing and end with "STATUS: no-change", which closes it.';

const resumed = (cause: string): string =>
  `${cause} What you had done is still in the worktree, so go on from there. This is the issue as it stands now.\n\n`;

export const resumedAfterNote = resumed(
  'A person interrupted you with a note: the last of the "Notes from the people who watch this job". Follow it.',
);
export const resumedAfterShare = resumed('The runner interrupted you to count its cost.');
export const resumedAfterLimit = resumed('A usage limit interrupted you.');

export function workerBrief(assignment: Assignment, notes: SteeringNote[], round: Round): string {
  const { setback, verify } = round;
  const tests =
    verify && `Run the tests before you end. If you may not run this line, run ${testProgram}.\n\n${verify}`;
  const { checkpoint, closedBlockers, children } = assignment;
  const blockers = closedBlockers.map(({ identifier, title, outcome, note, unmerged, repository }) =>
    `- ${identifier} (${outcome}${unmerged ? ', not yet merged' : ''}${repository ? `, in the repository ${repository}` : ''}): ${title}\n  ${note ?? ''}`.trimEnd(),
  );
  return `${[
    ...issueSections(assignment, notes),
    ...section('Closed issues that it waited on', blockers.join('\n')),
    ...section('Last checkpoint', checkpoint?.note),
    ...remarkSections(assignment, notes),
    ...section('What to mend in this round', setback),
    ...section('How to work', howToWork(round)),
    ...section('Tests', tests),
    ...section('How to end', howToEnd + (children.length > 0 ? howToEndAParent : '')),
  ].join('\n\n')}\n`;
}

export function reviewerBrief(assignment: Assignment, notes: SteeringNote[], diff: string, range: string): string {
  const rest =
    diff.length > maxDiffCharacters ? `\n[Cut here. Read the rest in the files, or with: git diff ${range}]` : '';
  return `${[
    ...issueSections(assignment, notes),
    ...remarkSections({ ...assignment, comments: [] }, notes),
    ...section('The change', diff.slice(0, maxDiffCharacters) + rest),
    ...section(
      'How to review',
      'Someone else made this change. Judge whether it does what the issue asks, and does it soundly. Edit nothing. ' +
        'List what must be mended, if anything. Your last line must be "VERDICT: approve" or "VERDICT: changes", ' +
        'without the quotes.',
    ),
  ].join('\n\n')}\n`;
}
