import { type NoticeKind, noticeKinds } from '#contract/notifications';
import type { Addressee } from '#contract/org';
import { someOf } from '#domain/model/words';

/** One message to one channel, in no service's format yet. */
export type Notification = {
  /** The same each time that it is sent. */
  id: string;
  at: string;
  project: string;
  /** The place in the Dash where it can be dealt with. */
  url: string;
} & (IssueNotice | Summary | { kind: 'drained'; openIssues: number } | { kind: 'test' });

export type IssueNoticeKind = Exclude<NoticeKind, 'drained'>;

export interface IssueNotice {
  kind: IssueNoticeKind;
  identifier: string;
  title: string;
  by: string;
  /** The question, the handoff or the note. */
  text: string | null;
  options: string[];
  /** Whom the org chart sends a question or a hold to. */
  for?: Addressee;
}

export interface Summary {
  kind: 'summary';
  counts: Partial<Record<NoticeKind, number>>;
  /** The first few, the most pressing first. */
  notices: Pick<IssueNotice, 'kind' | 'identifier' | 'title'>[];
}

export interface Wording {
  headline: string;
  lines: string[];
  /** What following the link is for. */
  action: string;
}

const kindsInWords = {
  question: { state: 'has a question', counted: 'to answer', action: 'Answer it' },
  approval: { state: 'needs your approval', counted: 'to approve', action: 'Approve it' },
  review: { state: 'is ready for review', counted: 'to review', action: 'Review it' },
  held: { state: 'is waiting for a person', counted: 'waiting for a person', action: 'See what it needs' },
  lapsed: { state: 'lost its claim, whose lease lapsed', counted: 'lapsed', action: 'See the issue' },
  done: { state: 'is done', counted: 'done', action: 'See the issue' },
} satisfies Record<IssueNoticeKind, unknown>;

/** With each title, text and option changed. */
export function withTexts(notification: Notification, change: (text: string) => string): Notification {
  if (notification.kind === 'summary')
    return { ...notification, notices: notification.notices.map((one) => ({ ...one, title: change(one.title) })) };
  if (!('title' in notification)) return notification;
  const { title, text, options } = notification;
  return { ...notification, title: change(title), text: text && change(text), options: options.map(change) };
}

/** `quote` is applied to every text that a user or an agent wrote. No line starts with one, so none can pose as ours. */
export function wordingOf(notification: Notification, quote: (text: string) => string): Wording {
  const { project } = notification;
  switch (notification.kind) {
    case 'test':
      return { headline: `This is a test of ${project}'s notifications`, lines: [], action: 'Open the Dash' };
    case 'drained':
      return {
        headline: `${project} has no work left for agents`,
        lines: [`Issues that are still open: ${notification.openIssues}`],
        action: 'See the board',
      };
    case 'summary':
      return summaryInWords(project, notification, quote);
    default: {
      const { kind, identifier, title, by, text, options, for: asked } = notification;
      return {
        headline: `${identifier} ${kindsInWords[kind].state}: ${quote(title)}`,
        lines: [
          ...(asked ? [`For ${quote(someOf(asked.members))}, of ${quote(asked.role)}`] : []),
          ...(text ? [`From ${quote(by)}: ${quote(text)}`] : []),
          ...options.map((option, index) => `Option ${index + 1}: ${quote(option)}`),
        ],
        action: kindsInWords[kind].action,
      };
    }
  }
}

function summaryInWords(project: string, { counts, notices }: Summary, quote: (text: string) => string): Wording {
  const kinds = noticeKinds.filter((kind) => kind !== 'drained');
  const parts = kinds.flatMap((kind) => (counts[kind] ? [`${counts[kind]} ${kindsInWords[kind].counted}`] : []));
  const unlisted = kinds.reduce((sum, kind) => sum + (counts[kind] ?? 0), 0) - notices.length;
  return {
    headline: `${project}: ${[...parts, ...(counts.drained ? ['no work left for agents'] : [])].join(', ')}`,
    lines: [
      ...notices.map(({ kind, identifier, title }) => `${identifier} ${kindsInWords[kind].state}: ${quote(title)}`),
      ...(unlisted > 0 ? [`And ${unlisted} more`] : []),
    ],
    action: 'See them',
  };
}
