import { Refusal } from '#contract/refusal';
import { pause } from '#domain/mirror/closing';
import { takeInComments } from '#domain/mirror/comments';
import { mirroredAs, updateMirror } from '#domain/mirror/context';
import { mirrorOf } from '#domain/mirror/events';
import { dropReplaced, matcher } from '#domain/mirror/matching';
import { union, without } from '#domain/mirror/merge';
import { hasLabel, type Imported, type SeenLinks, type Sighting } from '#domain/mirror/sighting';
import { type Outcome, takeIn } from '#domain/mirror/take-in';
import { isOpen, type Issue } from '#domain/model/issue';
import { type ForgeComment, type ForgeIssue, isFault } from '#forge/port';
import { importKeysOf } from '#importers/formats/github-issue';
import { blockersIn } from '#importers/formats/github-references';
import { EarlierImports } from './earlier-imports.js';
import { batchesOf, type MirrorRound } from './mirror-round.js';
import { isOwnMerge } from './own-merge.js';

const tallies: Partial<Record<Outcome['result'], string>> = {
  filed: 'issues filed',
  adopted: 'imported issues adopted',
  updated: 'issues updated',
};

/** Brings what the forge tells into the project: asks what else each change needs, and decides a batch at a time. */
export class Intake {
  private readonly imports: EarlierImports;

  constructor(private readonly mirror: MirrorRound) {
    this.imports = new EarlierImports(mirror);
  }

  async take(issues: ForgeIssue[], comments: ForgeComment[]): Promise<void> {
    const { progress } = this.mirror;
    const fetched = new Set<number>();
    // The oldest first, so that identifiers are in the forge's order, and an original comes before its copy.
    for (const batch of batchesOf(
      [...issues].sort((a, b) => a.number - b.number),
      ({ body }) => body,
    )) {
      progress.owesLinks = true;
      progress.highestNumber = Math.max(progress.highestNumber, batch.at(-1)!.number);
      progress.recheck = without(
        progress.recheck,
        batch.map(({ number }) => number),
      );
      await this.apply(await this.sight(batch));
      for (const number of await this.fetchEarlierComments(batch)) fetched.add(number);
    }
    await this.takeComments(comments.filter(({ issue }) => !fetched.has(issue)));
  }

  /** Asks the forge about one issue. Resolves to whether it is still there. */
  async refresh(number: number): Promise<boolean> {
    const { mirror } = this;
    const seen = await unlessGone(mirror.forge.issue(number));
    if (seen) await this.take([seen], []);
    else {
      await mirror.decide((context) => {
        const node = mirroredAs(context, number);
        if (node) pause(context, node, 'gone');
      });
      mirror.progress.recheck = without(mirror.progress.recheck, [number]);
      mirror.round.clearFault(`#${number}`);
    }
    return seen !== undefined;
  }

  private async sight(batch: ForgeIssue[]): Promise<Sighting[]> {
    const { mirror } = this;
    const found = await mirror.decide((context) => {
      dropReplaced(context, batch);
      const match = matcher(context);
      return batch.map((seen) => {
        const known = match(seen)?.issue;
        const isWanted = hasLabel(mirror.mirroring, seen);
        return { seen, known, candidates: !known && isWanted && this.imports.candidates(context, seen), isWanted };
      });
    });
    const sightings: Sighting[] = [];
    for (const { seen, known, candidates, isWanted } of found) {
      const earlier = candidates ? await this.imports.choose(seen, candidates) : undefined;
      const ours = known ?? earlier?.issue;
      if (!ours && (!isWanted || seen.state === 'closed')) continue;
      try {
        sightings.push(await this.sightingOf(seen, ours, earlier?.imported));
      } catch (error) {
        if (!isFault(error, 'gone', 'moved', 'forbidden', 'invalid')) throw error;
        this.putOff(seen.number, error.message);
      }
    }
    return sightings;
  }

  private async sightingOf(seen: ForgeIssue, ours: Issue | undefined, imported?: Imported): Promise<Sighting> {
    const { mirror } = this;
    const byOutsider = !(await mirror.isMember(seen.author));
    const isWanted = hasLabel(mirror.mirroring, seen);
    const wasClosed = imported?.closed ?? (ours !== undefined && mirrorOf(ours).closed.theirs);
    const hasNewState = ours && isWanted && wasClosed !== (seen.state === 'closed');
    return {
      issue: seen,
      byOutsider,
      importKeys: importKeysOf(seen),
      stateBy: hasNewState ? await this.stateBy(seen, ours) : undefined,
      links: isWanted && seen.state === 'open' ? await this.linksOf(seen, byOutsider) : undefined,
      hasEarlierComments: isWanted && seen.commentCount > 0 && mirror.progress.hasToldComments,
      imported,
      ours: { bodyIn: ours?.body?.position ?? null, body: ours ? await mirror.bodyOf(ours) : '' },
    };
  }

  private async stateBy(seen: ForgeIssue, ours: Issue): Promise<Sighting['stateBy']> {
    const { mirror } = this;
    const isClosed = seen.state === 'closed';
    if (isClosed && isOpen(ours) && (await isOwnMerge(mirror, ours))) return void this.putOff(seen.number);
    const { closedBy, reopenedBy } = await mirror.forge.actors(seen.number);
    const login = (isClosed ? closedBy : reopenedBy) ?? seen.author;
    return (await mirror.isMember(login)) ? login : null;
  }

  /** As in an import, "blocked by #12" in the body is a blocker too. */
  private async linksOf(seen: ForgeIssue, byOutsider: boolean): Promise<SeenLinks> {
    const { forge, mirroring } = this.mirror;
    const links = seen.mayHaveLinks ? await forge.links(seen.number) : { blockedBy: [], parent: null, subIssues: [] };
    const written = (byOutsider ? [] : blockersIn(seen.body.replaceAll('\r\n', '\n')))
      .filter(({ repository = mirroring.repo }) => repository.toLowerCase() === mirroring.repo.toLowerCase())
      .map(({ number }) => Number(number))
      .filter((number) => Number.isSafeInteger(number));
    return { ...links, blockedBy: union(links.blockedBy, written) };
  }

  private async apply(sightings: Sighting[]): Promise<void> {
    if (sightings.length === 0) return;
    const { mirror } = this;
    let outcomes: Outcome[];
    try {
      outcomes = await mirror.decide((context) => takeIn(context, sightings));
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'TOO_LARGE') throw error;
      if (sightings.length === 1) return this.putOff(sightings[0]!.issue.number, error.messageForPerson);
      for (const sighting of sightings) await this.apply([sighting]);
      return;
    }
    for (const [index, { result, identifier }] of outcomes.entries()) {
      const { issue } = sightings[index]!;
      mirror.round.clearFault(`#${issue.number}`);
      if (result === 'again') this.putOff(issue.number);
      else if (tallies[result]) mirror.round.did(tallies[result]);
      // What changed here while nothing was connected is in no part of the log that will be read.
      if (result === 'same' && mirror.progress.isFirstRead) mirror.progress.pending.push(identifier);
    }
  }

  private async fetchEarlierComments(batch: ForgeIssue[]): Promise<number[]> {
    const { mirror } = this;
    const lacking = await mirror.decide((context) =>
      batch.filter(({ number }) => {
        const issue = mirroredAs(context, number)?.issue;
        return issue && mirrorOf(issue).lacksComments;
      }),
    );
    for (const { number } of lacking) {
      const isWhole = await this.takeComments((await unlessGone(mirror.forge.comments(number))) ?? []);
      if (isWhole) await this.noteLackOfComments(number, false);
    }
    return lacking.map(({ number }) => number);
  }

  /** Resolves to whether the forge said of every author if they are a member. */
  private async takeComments(comments: ForgeComment[]): Promise<boolean> {
    const { mirror } = this;
    let isWhole = true;
    for (const batch of batchesOf(
      [...comments].sort((a, b) => a.id - b.id),
      ({ body }) => body,
    )) {
      const ofMirrored = await mirror.decide((context) => batch.filter(({ issue }) => mirroredAs(context, issue)));
      const ofMembers: ForgeComment[] = [];
      for (const comment of ofMirrored) {
        try {
          if (await mirror.isMember(comment.author)) ofMembers.push(comment);
        } catch (error) {
          if (!isFault(error, 'forbidden', 'invalid')) throw error;
          isWhole = false;
          await this.noteLackOfComments(comment.issue, true);
          this.putOff(comment.issue, error.message);
        }
      }
      mirror.round.did('comments taken in', await mirror.decide((context) => takeInComments(context, ofMembers)));
    }
    return isWhole;
  }

  private noteLackOfComments(number: number, lacksComments: boolean): Promise<void> {
    return this.mirror.decide((context) => updateMirror(context, mirroredAs(context, number)!, { lacksComments }));
  }

  private putOff(number: number, cause?: string): void {
    const { progress, round } = this.mirror;
    progress.recheck = union(progress.recheck, [number]);
    if (cause) round.fault(`#${number}`, `It could not be taken in, and is tried again in each round. ${cause}`);
  }
}

export async function unlessGone<Answer>(call: Promise<Answer>): Promise<Answer | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isFault(error, 'gone', 'moved')) return undefined;
    throw error;
  }
}
