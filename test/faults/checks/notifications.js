function kindOf({ type, status }) {
  if (type === 'QuestionAsked') return 'question';
  return status === 'done' ? 'done' : undefined;
}

/**
 * Each event of a channel's kinds is told at least once, and in order. A delivery is `{ channel, from, to, counts,
 * identifier }`, and tells of the events from one position to another only if it agrees with them.
 */
export function* wrongNotifications({ events, deliveries, channels, lost }) {
  for (const [channel, kinds] of Object.entries(channels)) {
    const due = events.filter((event) => kinds.includes(kindOf(event)));
    const indexes = new Map(due.map(({ position }, index) => [position, index]));
    const isTold = new Uint8Array(due.length);
    let toldUpTo = -1;
    for (const delivery of deliveries.filter((one) => one.channel === channel)) {
      const { from, to } = delivery;
      const [first, last] = [indexes.get(from), indexes.get(to)];
      if (first === undefined || last === undefined || !agrees(delivery, due.slice(first, last + 1))) {
        if (!lost.positions.has(to)) yield `false notification: ${channel} was told of events ${from} to ${to} wrongly`;
        continue;
      }
      // It may have told of the lost events that had these positions, and so have come early.
      const mayBeOfLost = lost.positions.has(to);
      if (first < toldUpTo && !isTold[first])
        yield `late notification: ${channel} was told of event ${from} out of order`;
      if (!mayBeOfLost) toldUpTo = Math.max(toldUpTo, last);
      isTold.fill(1, first, last + 1);
    }
    for (const [index, { position }] of due.entries())
      if (!isTold[index]) yield `lost notification: ${channel} was not told of event ${position}`;
  }
}

function agrees({ counts, identifier }, events) {
  if (identifier !== undefined && events[0].stream !== `issue-${identifier}`) return false;
  const countOf = (kind) => events.filter((event) => kindOf(event) === kind).length;
  return ['question', 'done'].every((kind) => (counts[kind] ?? 0) === countOf(kind));
}
