import type { ChannelInfo } from '#contract/operations/notifications';
import { projectEventType } from '../model/events.js';
import { FeatureState, none } from '../model/issue.js';
import { iso } from '../model/time.js';

/** A project's channels. Their addresses are secrets, and are kept outside the log. */
export const channels = new FeatureState<ChannelInfo[]>('channels', none);

export const channelEvents = {
  ChannelAdded: projectEventType<Pick<ChannelInfo, 'id' | 'format' | 'kinds'>>({
    version: 2,
    words: ({ id, format, kinds }) => `added the ${format} channel ${id}, for ${kinds.join(', ')}`,
    evolve(project, { at, actor, data }) {
      channels.set(project, [...channels.of(project), { ...data, addedBy: actor.member, addedAt: iso(at) }]);
    },
  }),
  ChannelRemoved: projectEventType<{ id: string }>({
    version: 2,
    words: ({ id }) => `removed the channel ${id}`,
    evolve(project, { data }) {
      const others = channels.of(project).filter(({ id }) => id !== data.id);
      channels.set(project, others);
    },
  }),
};
