# Sourced by the other scripts. The scenario plans one command's faults in the variables FAULT_*, and the scripts keep
# their counts in the folder $FAULT_NOTES. Outside such a command, nothing here does anything.

# Notes one more use of the name $1, and sets $count.
tally() {
  echo >>"$FAULT_NOTES/$1"
  count=0
  while read -r _; do count=$((count + 1)); done <"$FAULT_NOTES/$1"
}

# Whether the kill is planned for this moment. Only one caller is ever told so.
is_due() {
  case $1 in ${FAULT_AT:-never}) ;; *) return 1 ;; esac
  tally matches
  [ "$count" -ge "$FAULT_NTH" ] && (set -C && true >"$FAULT_NOTES/due") 2>/dev/null
}

# $FAULT_SIGN is a minus where the whole process group is meant.
strike() {
  echo "$1" >"$FAULT_NOTES/struck"
  kill -s KILL -- "$FAULT_SIGN$FAULT_PID" 2>/dev/null
}

moment() {
  is_due "$1" || return 0
  strike "inside $1"
  sleep "$FAULT_LINGER"
}

# Where the scenario has planned it, waits while a teammate pushes.
let_teammate_push() {
  [ "$FAULT_TEAMMATE" = "$1" ] && (set -C && true >"$FAULT_NOTES/push-now") 2>/dev/null || return 0
  waits=0
  while [ ! -e "$FAULT_NOTES/pushed" ] && [ $((waits += 1)) -le 1200 ]; do sleep 0.05; done
}

# Adds a line to the journal, from which the checker knows what the scripts did.
journal() {
  printf '%s\t%s\t%s\t%s\n' "$1" "$2" "$3" "$4" >>"$FAULT_WORLD/journal"
}
