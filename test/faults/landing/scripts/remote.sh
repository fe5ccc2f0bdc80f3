# Serves one connection to a remote: `remote.sh upload-pack PATH`. $FAULT_REMOTE has a word for each connection in turn.
. "$FAULT_SCRIPTS/moments.sh"

if [ "$FAULT_REMOTE" ]; then
  tally connections
  for word in $FAULT_REMOTE; do [ $((count -= 1)) -eq 0 ] && trouble=$word; done
fi
case $trouble in
  away)
    journal trouble - away
    echo 'ssh: connect to host remote port 22: Connection refused' >&2
    exit 255
    ;;
  slow) journal trouble - slow && sleep 1 ;;
  cut) export FAULT_CUT=yes ;;
esac
# A server is in no process group of its client's.
exec setsid --wait "$FAULT_GIT" "$@"
