const finishingHeading = '\n\nHow to finish:\n';
const standingRulesHeading = '\n\nStanding rules of this project:\n';

/** The `rules` of a grant: how to get a worktree, how to finish, then the project's own text. */
export function composeRules(worktreeStep: string, finishingStep: string, standingRules: string): string {
  return worktreeStep + finishingHeading + finishingStep + (standingRules && standingRulesHeading + standingRules);
}

/** For a proxy, which knows the local repository and so a better command. */
export function withWorktreeStep(rules: string, worktreeStep: string): string {
  // A released server says nothing on finishing, and the project's own text may hold either heading.
  const starts = [finishingHeading, standingRulesHeading].map((heading) => rules.indexOf(heading));
  return worktreeStep + rules.slice(Math.min(rules.length, ...starts.filter((start) => start >= 0)));
}

export function standingRulesIn(rules: string): string {
  const start = rules.indexOf(standingRulesHeading);
  return start < 0 ? '' : rules.slice(start + standingRulesHeading.length);
}

/** The step for any repository. Identifiers and branches hold only letters, digits, `-` and `/`, so need no quoting. */
export function worktreeStepFor(issue: { identifier: string; branch: string } | 'each'): string {
  const [folder, branch] = issue === 'each' ? ['IDENTIFIER', 'BRANCH'] : [issue.identifier.toLowerCase(), issue.branch];
  const subject =
    issue === 'each' ? "each issue's own worktree (IDENTIFIER in lower case)" : "this issue's own worktree";
  const path = `"$(git rev-parse --show-toplevel)-${folder}"`;
  return (
    `Before the first edit, make ${subject} from the main checkout, and work only there:\n` +
    `git worktree add -b ${branch} ${path}\n` +
    `If that worktree exists, use it. If only the branch exists, here or on the remote, an earlier holder's work is on it:\n` +
    `git worktree add ${path} ${branch}`
  );
}
