# The tests. They pass whatever they are given, so that only Dibs stands between a mistake and the base.
. "$FAULT_SCRIPTS/moments.sh"
let_teammate_push "$DIBS_STEP"
moment 'the tests'
