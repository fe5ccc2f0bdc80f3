# A filter on one file in the middle of the tree, so that a kill finds half of a checkout written.
. "$FAULT_SCRIPTS/moments.sh"
moment 'a checkout'
exec cat
