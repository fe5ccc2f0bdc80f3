import { randomBytes } from 'node:crypto';
import { connectionFor } from '#domain/forge/connections';
import { changesTo, isMirroredBy, updateMirror } from '#domain/mirror/context';
import { type Mirror, mirrorLinkOf, mirrorOf } from '#domain/mirror/events';
import { union, without } from '#domain/mirror/merge';
import {
  beginPublishing,
  isPublishable,
  type Outgoing,
  outgoing,
  type Outlet,
  recordSent,
  withNothingToSend,
} from '#domain/mirror/send-out';
import { needsStatusComment, statusText } from '#domain/mirror/status-comment';
import { issueMarker, plain, statusMarker } from '#domain/mirror/texts';
import type { Issue } from '#domain/model/issue';
import { isFault } from '#forge/port';
import { type Intake, unlessGone } from './intake.js';
import { batchesOf, type MirrorRound } from './mirror-round.js';
import { outletOf } from './outlet.js';

/** GitHub takes a write a second. Pull requests must not wait for a whole backlog to be published. */
const maxSendingMs = 20_000;
/** So that a token that may not write does not spend its quota on refusals. */
const retriesPerRound = 5;

/** Sends what has changed here to the forge, an issue at a time. */
export class Outbox {
  private readonly outlet: Outlet;

  constructor(
    private readonly mirror: MirrorRound,
    private readonly intake: Intake,
  ) {
    this.outlet = outletOf(mirror.round.connection);
  }

  async send(): Promise<void> {
    const { mirror } = this;
    const { progress, round } = mirror;
    progress.pending = await this.withNews(union(progress.pending, progress.refused.slice(0, retriesPerRound)));
    if (progress.pending.length === 0) return;
    await mirror.save();

    const endsAt = performance.now() + maxSendingMs;
    while (progress.pending.length > 0 && performance.now() < endsAt) {
      round.signal.throwIfAborted();
      const identifier = progress.pending.shift()!;
      try {
        this.report(identifier, await this.sendIssue(identifier));
      } catch (error) {
        // To the back, so that an issue on which the forge always fails holds up no other.
        progress.pending.push(identifier);
        await mirror.save();
        throw error;
      }
    }
    round.did('issues left for the next round', progress.pending.length);
  }

  /** Needs no request. Most changes, such as a heartbeat, do not show on the forge. */
  private async withNews(identifiers: string[]): Promise<string[]> {
    const { mirror } = this;
    const due: string[] = [];
    for (const batch of batchesOf(identifiers)) {
      const issues = await mirror.decide(({ project }) => batch.map((identifier) => project.node(identifier).issue));
      const hasNews = await Promise.all(issues.map((issue) => this.hasNews(issue)));
      for (const [index, issue] of issues.entries()) {
        if (hasNews[index]) due.push(issue.identifier);
        else this.report(issue.identifier, this.problemWithLink(issue));
      }
    }
    return due;
  }

  private async hasNews(issue: Issue): Promise<boolean> {
    if (!isMirroredBy(this.mirror.mirroring, issue)) return this.mustPublish(issue);
    const { edit, heldBack } = await this.changesOf(issue);
    const hasEdit = Object.keys(edit).length + heldBack.length > 0;
    return hasEdit || changesTo(issue, withNothingToSend(issue)).length > 0 || this.newStatus(issue) !== undefined;
  }

  /** Resolves to what stands in the way, if anything does. */
  private async sendIssue(identifier: string): Promise<string | undefined> {
    const { mirror } = this;
    try {
      const issue = await mirror.issue(identifier);
      const heldBack = mirrorLinkOf(issue) ? [] : await this.publish(issue);
      if (mirrorLinkOf(await mirror.issue(identifier))) heldBack.push(...(await this.update(identifier)));
      if (heldBack.length === 0) return this.problemWithLink(await mirror.issue(identifier));
      return `Its ${heldBack.join(' and ')} seems to hold a secret, and was not sent. Take the secret out, and rotate it.`;
    } catch (error) {
      if (!isFault(error, 'gone', 'moved', 'forbidden', 'invalid')) throw error;
      const number = mirrorLinkOf(await mirror.issue(identifier))?.number;
      if (number !== undefined && isFault(error, 'gone', 'moved') && !(await this.intake.refresh(number)))
        return this.problemWithLink(await mirror.issue(identifier));
      return `The forge refused its update, which is tried again in later rounds. ${error.message}`;
    }
  }

  private async publish(issue: Issue): Promise<string[]> {
    const { mirror } = this;
    if (!this.mustPublish(issue)) return [];
    const { label, self } = mirror.mirroring;
    const { edit, sending, heldBack } = await this.changesOf(issue);
    if (heldBack.length > 0) return heldBack;
    const fresh = randomBytes(12).toString('hex');
    const nonce = await mirror.decide((context) => beginPublishing(context, issue.identifier, sending, fresh));
    const created = await mirror.forge.createIssue({
      title: edit.title!,
      body: `${edit.body ?? ''}\n\n${issueMarker(issue.identifier, nonce)}`.trimStart(),
      labels: union(edit.addLabels ?? [], label === null ? [] : [label]),
    });
    // It is linked by its marker, just as it would be after a crash.
    await this.intake.take([{ ...created, author: self, mayHaveLinks: false }], []);
    mirror.round.did('issues published');
    return [];
  }

  private async update(identifier: string): Promise<string[]> {
    const { mirror } = this;
    let issue = await mirror.issue(identifier);
    const { number } = mirrorLinkOf(issue)!;
    // First, so that whoever hears of the closing finds the link to the work.
    await this.updateStatus(issue, number);

    // No forge can make an edit depend on what it replaces. A look just before leaves little time for another.
    if (Object.keys((await this.changesOf(issue)).edit).length > 0) await this.intake.refresh(number);
    issue = await mirror.issue(identifier);
    const { edit, sending, heldBack } = await this.changesOf(issue);
    if (Object.keys(edit).length === 0) {
      await this.record(issue, withNothingToSend(issue));
      return heldBack;
    }

    await this.record(issue, { sending });
    const answer = await mirror.forge.editIssue(number, edit);
    await mirror.decide((context) => recordSent(context, identifier, sending, answer));
    mirror.round.did('forge issues updated');
    if (edit.state === 'open') await this.updateStatus(await mirror.issue(identifier), number);
    return heldBack;
  }

  private async updateStatus(issue: Issue, number: number): Promise<void> {
    const { forge, round, mirroring } = this.mirror;
    const text = this.newStatus(issue);
    if (text === undefined) return;
    const digest = mirroring.digest(plain(text));
    const body = `${statusMarker(round.project.prefix, number, digest)}\n${text}`;
    const known = mirrorOf(issue).statusComment;
    let comment = known && (await unlessGone(forge.editComment(known.id, body)));
    if (!comment) {
      // Only while it has none is a comment with the marker taken for Dibs's own.
      await this.record(issue, { statusComment: null });
      comment = await forge.createComment(number, body);
    }
    await this.record(issue, { statusComment: { id: comment.id, digest } });
    round.did('status comments written');
  }

  private newStatus(issue: Issue): string | undefined {
    if (!needsStatusComment(issue)) return undefined;
    const text = this.outlet.screen(statusText(issue));
    const isCurrent = text && this.mirror.mirroring.digest(plain(text)) === mirrorOf(issue).statusComment?.digest;
    return isCurrent ? undefined : text;
  }

  private async changesOf(issue: Issue): Promise<Outgoing> {
    return outgoing(this.mirror.mirroring, this.outlet, issue, await this.mirror.bodyOf(issue));
  }

  private mustPublish(issue: Issue): boolean {
    const { connection, project } = this.mirror.round;
    return connection.publish && isPublishable(issue) && connectionFor(project, issue.repository)?.id === connection.id;
  }

  private problemWithLink(issue: Issue): string | undefined {
    if (!isMirroredBy(this.mirror.mirroring, issue) || mirrorOf(issue).pause !== 'gone' || !issue.parking)
      return undefined;
    return `${mirrorLinkOf(issue)!.url} was deleted or moved. Cancel ${issue.identifier}, or return it to the queue.`;
  }

  private report(identifier: string, problem: string | undefined): void {
    const { progress, round } = this.mirror;
    progress.refused = without(progress.refused, [identifier]);
    if (problem === undefined) return round.clearFault(identifier);
    progress.refused.push(identifier);
    round.fault(identifier, problem);
  }

  private record({ identifier }: Issue, fields: Partial<Mirror>): Promise<void> {
    return this.mirror.decide((context) => updateMirror(context, context.project.node(identifier), fields));
  }
}
