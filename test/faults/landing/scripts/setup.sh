# The setup command. Like a package manager, it can be run again after a kill.
. "$FAULT_SCRIPTS/moments.sh"
cd "$DIBS_WORKTREE" || exit 1
journal setup "$DIBS_ISSUE" "$PWD"
mkdir -p node_modules
moment setup
if [ -e .gitmodules ] && ! "$FAULT_GIT" submodule --quiet update --init --force vendor/lib; then
  rm -rf vendor/lib "$("$FAULT_GIT" rev-parse --git-path modules)"
  "$FAULT_GIT" submodule --quiet update --init vendor/lib || exit 1
fi
true >node_modules/installed
