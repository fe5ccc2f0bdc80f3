// Each call by itself: stored once if it was acknowledged, and answered as it may be.

function isInItsStream({ args, result }, event) {
  if (args.landingToken ?? result.landingToken) return event?.stream.startsWith('landing-');
  return event?.stream === `issue-${args.identifier ?? result.issue.identifier}`;
}

export function* miscountedWrites({ history, eventsByMark, lost }) {
  for (const call of history) {
    const { mark, operation, args, mustSee, result, twinResult, failures } = call;
    if (mustSee) continue;
    const stored = eventsByMark.get(mark) ?? [];
    const wasAcknowledged = result && (args.identifier ?? args.landingToken ?? result.issue ?? result.landingToken);
    if (stored.length > 1) yield `applied twice: ${operation} ${mark} is in the log ${stored.length} times`;
    else if (lost.marks.has(mark)) continue;
    else if (twinResult && JSON.stringify(twinResult) !== JSON.stringify(result))
      yield `two answers: ${operation} ${mark} was sent twice and answered differently`;
    else if (wasAcknowledged && !isInItsStream(call, stored[0]))
      yield `lost write: ${operation} ${mark} was acknowledged and is not in the log`;
    else if (!wasAcknowledged && failures === 0 && stored.length > 0)
      yield `phantom write: ${operation} ${mark} was turned down and is in the log`;
  }
}

export function* staleReads({ history, lost }) {
  for (const { mark, operation, mustSee, filedBy, result } of history) {
    if (!mustSee || lost.marks.has(filedBy)) continue;
    if (!(result?.issues ?? [result?.issue]).some((issue) => issue?.identifier === mustSee))
      yield `stale read: ${operation} ${mark} did not show its agent's own ${mustSee}`;
  }
}

export function* strangeRefusals({ history, lost }) {
  for (const { mark, operation, args, mustSee, refusal } of history) {
    if (!refusal || mustSee || refusal === 'CLAIM_LOST') continue;
    // Another person was quicker.
    if (operation === 'answer_question' && ['NOT_ELIGIBLE', 'CONFLICT'].includes(refusal)) continue;
    const named = args.testing ?? (args.issues ?? [args]).map(({ identifier }) => identifier);
    if (refusal === 'NOT_FOUND' && named.some((identifier) => lost.streams.has(`issue-${identifier}`))) continue;
    yield `strange refusal: ${operation} ${mark} got ${refusal}`;
  }
}
