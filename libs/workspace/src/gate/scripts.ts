const blockStart = '# >>> dibs commit gate, format 1';
export const blockEnd = '# <<< dibs commit gate';
export const workflowHeader = '# Written by dibs gate install, format 1. Remove this line to keep your own edits.';

/** The one rule, shared by the hook and the workflow. It reads `$message` and `$prefix`. */
const passes = String.raw`passes() {
  printf '%s\n' "$message" | grep -Ei "(^|[^[:alnum:]])$prefix-[0-9]+([^[:alnum:]]|\$)|\[no-issue\]" >/dev/null ||
    printf '%s\n' "$message" | sed -n 1p |
    grep -E '^(Merge (branch|branches|remote-tracking branch|pull request|tag|commit) |(Revert|Reapply) ")' >/dev/null ||
    printf '%s\n' "$message" | grep -E '^This reverts commit [0-9a-f]{7}' >/dev/null
}`;

const indented = (text: string, spaces: number): string => text.replace(/^/gm, ' '.repeat(spaces));

/**
 * Plain sh, so that commits need neither Dibs nor Node. It runs in a subshell, and leaves the rest of the hook as it was.
 * Without a prefix it takes the repository's `dibs.gatePrefix`, and lets repositories without one alone.
 */
export function hookBlock(prefix: string | undefined): string {
  return String.raw`${blockStart}
(
  prefix=${prefix ?? '$(git config --local dibs.gatePrefix) || exit 0'}
  if git rev-parse --quiet --verify MERGE_HEAD >/dev/null; then exit 0; fi
  message=$(sed '/^. -\{24\} >8 -\{24\}$/,$d' <"$1")
  # An editor's comments name the branch, and so the issue, but are not committed.
  if [ "$(printenv GIT_EDITOR)" != : ]; then message=$(printf '%s\n' "$message" | git stripspace --strip-comments); fi
${indented(passes, 2)}
  if passes; then exit 0; fi
  echo "This commit message names no issue. Add one, like $prefix-27, or [no-issue]." >&2
  exit 1
) || exit 1
${blockEnd}
`;
}

export function workflow(prefix: string): string {
  return String.raw`${workflowHeader}
name: check-commit-message

on: pull_request

permissions:
  contents: read

jobs:
  check-commit-message:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Every commit names an issue
        env:
          BASE_SHA: ${'${{ github.event.pull_request.base.sha }}'}
          HEAD_SHA: ${'${{ github.event.pull_request.head.sha }}'}
        run: |
          prefix=${prefix}
${indented(passes, 10)}
          commits=$(git rev-list --no-merges "$BASE_SHA..$HEAD_SHA")
          failed=0
          for commit in $commits; do
            message=$(git log -1 --format=%B "$commit")
            if ! passes; then
              echo "::error::Commit $commit names no issue. Add one, like $prefix-27, or [no-issue]."
              failed=1
            fi
          done
          exit "$failed"
`;
}
