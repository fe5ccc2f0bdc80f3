import { endHold, makeLinks, withLinksToMake } from '#domain/mirror/links';
import { union } from '#domain/mirror/merge';
import { highestMirrored, missingAmong } from '#domain/mirror/missing';
import { isPublishable } from '#domain/mirror/send-out';
import { identifierOfStream } from '#domain/model/events';
import { Pace } from '#engine/pauses';
import { pagesOf } from '#store/port';
import type { Round } from '../forge/step.js';
import { Intake } from './intake.js';
import { batchesOf, MirrorRound, type Progress } from './mirror-round.js';
import { Outbox } from './outbox.js';

const maxRechecks = 20;

/** In comes before out, so that a write whose answer was lost is found before it could be made again. */
export async function mirrorIssues(round: Round): Promise<void> {
  const mirror = new MirrorRound(round, await progressOf(round));
  const intake = new Intake(mirror);
  await readChanges(mirror, intake);
  await followLinks(mirror);
  await patrol(mirror);
  for (const number of mirror.progress.recheck.slice(0, maxRechecks)) await intake.refresh(number);
  await readLog(mirror);
  await new Outbox(mirror, intake).send();
  await followLinks(mirror);
  await mirror.save();
}

async function progressOf(round: Round): Promise<Progress> {
  const { id, webUrl, label, publish } = round.connection;
  const settings = JSON.stringify([webUrl, label, publish]);
  const saved = round.cursor<Progress>();
  if (saved?.settings === settings) return saved;
  const start = await round.decide(({ project }) => ({
    position: project.position,
    highestNumber: highestMirrored(project, id),
    pending: publish
      ? [...project.nodes.values()].filter(({ issue }) => isPublishable(issue)).map(({ issue }) => issue.identifier)
      : [],
  }));
  for (const identifier of saved?.refused ?? []) round.clearFault(identifier);
  return {
    settings,
    changes: null,
    hasToldComments: false,
    isFirstRead: true,
    owesLinks: true,
    recheck: [],
    patrol: { page: 1, below: null },
    refused: [],
    ...start,
  };
}

async function readChanges(mirror: MirrorRound, intake: Intake): Promise<void> {
  const { progress } = mirror;
  for (;;) {
    mirror.round.signal.throwIfAborted();
    const { issues, comments, cursor, more } = await mirror.forge.changes(progress.changes);
    await intake.take(issues, comments);
    progress.changes = cursor;
    progress.isFirstRead &&= more;
    progress.hasToldComments ||= comments.length > 0 || !more;
    if (!more) return;
    await mirror.save();
    await mirror.round.giveWay();
  }
}

async function followLinks(mirror: MirrorRound): Promise<void> {
  if (!mirror.progress.owesLinks) return;
  for (const batch of batchesOf(await mirror.decide(withLinksToMake)))
    await mirror.decide((context) => makeLinks(context, batch));
  await mirror.decide(endHold);
  mirror.progress.owesLinks = false;
}

/** No forge tells of a deletion, so each round looks over one page of the open issues. */
async function patrol(mirror: MirrorRound): Promise<void> {
  const { progress } = mirror;
  const { page, below } = progress.patrol;
  const { numbers, last } = await mirror.forge.openIssues(page);
  const highest = below === null ? progress.highestNumber : below - 1;
  const lowest = last ? 1 : Math.min(...numbers, highest + 1);
  progress.recheck = union(
    progress.recheck,
    await mirror.decide((context) => missingAmong(context, numbers, lowest, highest)),
  );
  progress.patrol = last ? { page: 1, below: null } : { page: page + 1, below: lowest };
}

async function readLog(mirror: MirrorRound): Promise<void> {
  const { progress, round } = mirror;
  const touched = new Set(progress.pending);
  const pace = new Pace();
  for await (const page of pagesOf(round.store, round.log, progress.position)) {
    for (const { stream } of page) touched.add(identifierOfStream(stream) ?? '');
    progress.position += page.length;
    await pace.rest();
  }
  touched.delete('');
  progress.pending = [...touched];
}
