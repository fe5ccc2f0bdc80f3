# Does what the issue's plan says. Each run also writes a file that no later run writes again, so a loss cannot heal.
. "$FAULT_SCRIPTS/moments.sh"
. "$FAULT_WORLD/plans/$DIBS_ISSUE"
git() { "$FAULT_GIT" "$@"; }
set -e

# A change is journalled before and after, because a kill may come between. It appears whole or not at all.
change() {
  journal "begin-$1" "$DIBS_ISSUE" "$2" "$3"
  "$1" "$2" "$3"
  journal "$1" "$DIBS_ISSUE" "$2" "$3"
}
write() { mkdir -p "$(dirname "$1")" && echo "$2" >"$draft" && mv "$draft" "$1"; }
ignored() { write "$@"; }
delete() { rm -f "$1"; }
# Also resolves a conflict, by keeping the lines of both sides.
append() { { cat "$1" && echo "$2"; } | awk '!/^(<<<<<<<|=======|>>>>>>>)/ && !seen[$0]++' >"$draft" && mv "$draft" "$1"; }

nest() {
  git init --quiet "$draft.git"
  echo "$2" >"$draft.git/${1##*/}"
  git -C "$draft.git" add .
  git -C "$draft.git" commit --quiet --message 'Start a library'
  mv "$draft.git" "${1%/*}"
}

journal place "$DIBS_ISSUE" "$(pwd -P)" "$DIBS_BRANCH"
cd "$DIBS_WORKTREE"
for file in README.md src/middle.txt src/z1.txt src/z9.txt node_modules/installed; do
  [ -e "$file" ] || journal missing "$DIBS_ISSUE" "$file"
done
echo >>"$FAULT_WORLD/plans/$DIBS_ISSUE.runs"
run=$(wc -l <"$FAULT_WORLD/plans/$DIBS_ISSUE.runs")
draft="$FAULT_WORLD/plans/$DIBS_ISSUE.draft-$run"

change write "$folder/$DIBS_ISSUE/run-$run.$extension" "Run $run of $DIBS_ISSUE"
moment 'the worker'
change delete "$deletes"
[ -z "$appends" ] || change append shared.txt "A line of $DIBS_ISSUE"
[ -z "$ignores" ] || change ignored "$DIBS_ISSUE.env" "Only in the worktree of $DIBS_ISSUE"
[ -z "$nests" ] || [ -e "$nests" ] || change nest "$nests/inner.txt" "Nested by $DIBS_ISSUE"
if [ "$submodule" ]; then
  change write "$submodule/$DIBS_ISSUE.txt" "Patched by $DIBS_ISSUE"
  # Where a killed run has left a lock, the file stays uncommitted, which must not land either.
  git -C "$submodule" add . && git -C "$submodule" commit --quiet --message 'Patch the library' || true
fi
[ -z "$commits" ] || { git add "$folder/$DIBS_ISSUE" && git commit --quiet --message "$DIBS_ISSUE: a step"; } || true
let_teammate_push work
echo "Did $DIBS_ISSUE."
