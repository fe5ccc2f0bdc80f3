import { noticeKinds } from '#contract/notifications';
import type { ChannelInfo } from '#contract/operations/notifications';
import { Refusal } from '#contract/refusal';
import { actorOf } from '../model/caller.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { channels } from './events.js';

const maxChannels = 20;

const streamOf = (project: Project): string => `channels-${project.prefix}`;

export function addChannel(
  { project, caller }: DecisionContext,
  { id, format, kinds }: Pick<ChannelInfo, 'id' | 'format' | 'kinds'>,
): { channel: ChannelInfo; position: number } {
  const earlier = channels.of(project);
  if (earlier.length >= maxChannels)
    throw new Refusal('TOO_LARGE', `A project has up to ${maxChannels} channels. Remove one first.`);
  if (earlier.some((channel) => channel.id === id))
    throw new Refusal('CONFLICT', 'That idempotency key has added a channel before. Send another.');
  const data = { id, format, kinds: noticeKinds.filter((kind) => kinds.includes(kind)) };
  const position = project.record(streamOf(project), { type: 'ChannelAdded', data }, actorOf(caller));
  return { channel: requireChannel(project, id), position };
}

export function removeChannel({ project, caller }: DecisionContext, id: string): { channel: ChannelInfo } {
  const channel = requireChannel(project, id);
  project.record(streamOf(project), { type: 'ChannelRemoved', data: { id } }, actorOf(caller));
  return { channel };
}

export function requireChannel(project: Project, id: string): ChannelInfo {
  const channel = channels.of(project).find((one) => one.id === id);
  if (channel) return channel;
  throw new Refusal('NOT_FOUND', `There is no channel ${id} in ${project.prefix}. See \`dibs notify list\`.`);
}
