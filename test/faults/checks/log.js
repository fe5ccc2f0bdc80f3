import { hash } from 'node:crypto';

/** What the checks need of a stored row. */
export function eventOf(row, previousHash) {
  const { type, stream, actor, data } = JSON.parse(row.json);
  const { status, commit } = data;
  return {
    position: row.position,
    type,
    stream,
    mark: markOf({ type, actor, data }),
    status,
    commit,
    isChained: hash('sha256', previousHash + row.json) === row.hash,
  };
}

/** The mark of the call that made an event. Each call has it on one event at most. */
export function markOf({ type, actor, data }) {
  if (type === 'IssueCreated') return data.title;
  if (type === 'IssueClaimed') return data.agent.resumeId;
  if (type === 'IssueSubmitted') return data.handoff;
  if (type === 'CommentAdded') return data.body;
  if (type === 'QuestionAsked') return data.question;
  if (type === 'QuestionAnswered') return data.answer;
  // These have no text, so each call of a lander has a session of its own.
  if (['LanderStarted', 'LanderRenewed', 'LanderEnded'].includes(type)) return actor.session.split(':').at(-1);
  return ['CheckpointRecorded', 'IssueClosed', 'LandingRequested'].includes(type) ? data.note : undefined;
}

export function* brokenChain(events) {
  for (const [index, { position, isChained }] of events.entries()) {
    if (position !== (events[index - 1]?.position ?? 0) + 1)
      yield `broken chain: events are missing before ${position}`;
    else if (!isChained) yield `broken chain: event ${position} does not follow the one before it`;
  }
}

/**
 * The only excuse for anything: the events that the database was seen to hold before a crash and not after it. A loss is
 * `{ durableUpTo, head, rows }`, with the position at which it stopped flushing, and its last position after the crash.
 */
export class Lost {
  constructor(losses = []) {
    this.events = losses.flatMap(({ durableUpTo, head, rows }) =>
      rows.filter(({ position }) => position > Math.max(durableUpTo, head)).map((row) => eventOf(row, '')),
    );
    this.marks = new Set(this.events.map(({ mark }) => mark).filter(Boolean));
    this.positions = new Set(this.events.map(({ position }) => position));
    this.streams = new Set(this.ofType('IssueCreated').map(({ stream }) => stream));
  }

  ofType(wanted) {
    return this.events.filter(({ type }) => type === wanted);
  }
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
