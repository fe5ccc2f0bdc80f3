export const channelFormats = ['webhook', 'slack', 'discord', 'ntfy'] as const;
export type ChannelFormat = (typeof channelFormats)[number];

/** The most pressing first. */
export const noticeKinds = ['question', 'approval', 'review', 'held', 'drained', 'lapsed', 'done'] as const;
export type NoticeKind = (typeof noticeKinds)[number];

export const defaultNoticeKinds: NoticeKind[] = ['question', 'approval', 'review', 'held'];
