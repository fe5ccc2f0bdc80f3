import { type NoticeKind, noticeKinds } from '#contract/notifications';
import { needsApproval, stuckOn } from '#domain/delivery/merge-queue';
import { shipmentWait } from '#domain/delivery/pull-request';
import { totalOf } from '#domain/indexes/standing-counts';
import type { Roster } from '#domain/model/caller';
import { identifierOfStream } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import { iso } from '#domain/model/time';
import { isDrained, isUnderWay, possibleKindsOf } from '#domain/notifications/kinds';
import { addresseeOf } from '#domain/org/staff';
import { isWaitingAt } from '#domain/outsiders/events';
import { type ProjectEvent, textIn } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import type { Project } from '#domain/project/project';
import type { CommitLoop } from '#engine/commit-loop';
import { nextTurn } from '#engine/pauses';
import { type EventStore, pagesOf } from '#store/port';
import { Past } from '../calls/past.js';
import type { IssueNoticeKind, Notification, Summary } from './notification.js';

/** More notices at once than this are a burst. */
const maxSingleNotices = 5;
const noticesInSummary = 10;

/** What one event may have to tell. */
export interface Notice {
  kind: NoticeKind;
  identifier: string;
  position: number;
  revision: number;
  /** A landing or a pull request had to wait. That is told only while a person is needed, and not again for each try. */
  isWait: boolean;
  /** The approval is of an outsider's text, which no notification holds: an agent may read the channel. */
  isText: boolean;
}

export function noticesOf(event: Recorded<ProjectEvent>): Notice[] {
  const { stream, position, revision } = event;
  const isWait = event.type === 'LandingTried' || event.type === 'PullRequestSeen';
  return possibleKindsOf(event).map((kind) => ({
    kind,
    identifier: identifierOfStream(stream)!,
    position,
    revision,
    isWait,
    isText: event.type === 'TextProposed',
  }));
}

/** Turns a batch of one channel's notices into notifications. */
export class Composer {
  private readonly past: Past;

  constructor(
    private readonly store: EventStore,
    private readonly loop: CommitLoop<Project>,
    private readonly channelId: string,
    private readonly dashUrl: string,
    private readonly roster: Roster,
  ) {
    this.past = new Past(store, loop);
  }

  /** In order. `position` is that of the first event that each tells of. */
  async compose(possible: Notice[]): Promise<{ position: number; notification: Notification }[]> {
    const ending = await this.endingOfWork(possible.filter(({ kind }) => kind === 'drained'));
    const notices = await this.past.now((project) =>
      possible.filter((notice) => {
        const shipped = notice.isWait && shipmentWait(project, project.node(notice.identifier).issue);
        if (shipped) return shipped.position === notice.position && shipped.waitsFor !== 'merge';
        if (notice.isText) return isWaitingAt(project.node(notice.identifier).issue, notice.position);
        if (notice.kind === 'approval') return needsApproval(project, project.node(notice.identifier).issue);
        if (notice.isWait) return stuckOn(project, project.node(notice.identifier).issue)?.position === notice.position;
        return notice.kind !== 'drained' || notice === ending;
      }),
    );
    if (notices.length > maxSingleNotices)
      return [{ position: notices[0]!.position, notification: await this.summary(notices) }];
    return Promise.all(
      notices.map(async (notice) => ({ position: notice.position, notification: await this.single(notice) })),
    );
  }

  private async single({ kind, identifier, position, isWait }: Notice): Promise<Notification> {
    const event = await this.eventAt(position);
    const common = this.commonPart(`${position}-${kind}`, event);
    if (kind === 'drained') {
      const openIssues = await this.past.now(({ indexes }) => totalOf(indexes.counts));
      return { ...common, kind, openIssues, url: this.linkTo('board') };
    }
    const { roster } = this;
    const goesUp = kind === 'question' || (kind === 'held' && !isWait);
    return {
      ...common,
      kind,
      for: goesUp
        ? await this.past.now((project) => addresseeOf({ project, roster }, project.node(identifier).issue))
        : undefined,
      identifier,
      title: await this.past.now((project) => project.node(identifier).issue.title),
      by: event.actor.member,
      text: textOf(event),
      options: (event.type === 'QuestionAsked' && event.data.options) || [],
      url: this.linkTo(isInInbox(kind) ? `inbox?issue=${identifier}` : `issues/${identifier}`),
    };
  }

  private async summary(notices: Notice[]): Promise<Notification> {
    const counts: Summary['counts'] = {};
    for (const { kind } of notices) counts[kind] = (counts[kind] ?? 0) + 1;
    const listed = noticeKinds
      .flatMap((kind) => notices.filter((notice) => notice.kind === kind && kind !== 'drained'))
      .slice(0, noticesInSummary);
    const last = notices.at(-1)!.position;
    return {
      ...this.commonPart(`${notices[0]!.position}-${last}`, await this.eventAt(last)),
      kind: 'summary',
      counts,
      notices: await this.past.now((project) =>
        listed.map(({ kind, identifier }) => ({
          kind: kind as IssueNoticeKind,
          identifier,
          title: project.node(identifier).issue.title,
        })),
      ),
      url: this.linkTo(notices.some(({ kind }) => isInInbox(kind)) ? 'inbox' : 'board'),
    };
  }

  /** The notice of the event that drained the queue, if it is drained now and that event is one of these. */
  private async endingOfWork(notices: Notice[]): Promise<Notice | undefined> {
    if (notices.length === 0 || !(await this.past.now(isDrained))) return undefined;
    const ending = await this.lastToEndWork(notices);
    if (!ending) return undefined;
    for await (const page of pagesOf(this.store, this.loop.log, notices.at(-1)!.position)) {
      const later = page.flatMap(({ json }) => noticesOf(deserialize<ProjectEvent>(json)));
      if (await this.lastToEndWork(later.filter(({ kind }) => kind === 'drained'))) return undefined;
      await nextTurn();
    }
    return ending;
  }

  /** To close an issue that was parked, or to import a closed one, drains nothing. */
  private async lastToEndWork(notices: Notice[]): Promise<Notice | undefined> {
    for (const notice of notices.toReversed()) {
      if (isUnderWay((await this.past.at(notice.identifier, notice.revision - 1)).issue!)) return notice;
      await nextTurn();
    }
    return undefined;
  }

  private commonPart(what: string, { at }: Recorded): Pick<Notification, 'id' | 'at' | 'project'> {
    return { id: `${this.channelId}-${what}`, at: iso(at), project: this.loop.state.prefix };
  }

  private linkTo(page: string): string {
    return dashLink(this.dashUrl, this.loop.state.prefix, page);
  }

  private async eventAt(position: number): Promise<Recorded<ProjectEvent>> {
    return deserialize<ProjectEvent>((await this.store.readAt(this.loop.log, [position]))[0]!.json);
  }
}

function textOf(event: Recorded<ProjectEvent>): string | null {
  if (event.type === 'TextProposed') return "An outsider's text waits. No agent sees it until you have approved it.";
  return event.type === 'LandingTried' || event.type === 'PullRequestSeen'
    ? event.data.message
    : (textIn(event) ?? null);
}

function isInInbox(kind: NoticeKind): boolean {
  return ['question', 'approval', 'review', 'held'].includes(kind);
}

export function dashLink(dashUrl: string, prefix: string, page: string): string {
  return `${dashUrl.replace(/\/+$/, '')}/p/${prefix}/${page}`;
}
