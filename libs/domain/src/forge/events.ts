import type { ForgeConnection } from '#contract/operations/forge';
import { projectEventType } from '../model/events.js';
import { FeatureState, none } from '../model/issue.js';

/** A project's connections to forges. Their credentials are kept outside the log. */
export const connections = new FeatureState<ForgeConnection[]>('forgeConnections', none);
/** Those that have ended, so that one that is made again finds its issues. */
export const formerConnections = new FeatureState<ForgeConnection[]>('formerForgeConnections', none);

const without = (all: ForgeConnection[], id: string): ForgeConnection[] => all.filter((one) => one.id !== id);

export const forgeEvents = {
  ForgeConnected: projectEventType<ForgeConnection>({
    version: 2,
    words: ({ kind, slug, repository }) => `connected ${repository ?? 'the project'} to ${slug} on ${kind}`,
    evolve(project, { data }) {
      connections.set(project, [...without(connections.of(project), data.id), data]);
      formerConnections.set(project, without(formerConnections.of(project), data.id));
    },
  }),
  ForgeDisconnected: projectEventType<Pick<ForgeConnection, 'id' | 'slug'>>({
    version: 2,
    words: ({ slug }) => `disconnected ${slug}`,
    evolve(project, { data }) {
      const ended = connections.of(project).filter(({ id }) => id === data.id);
      formerConnections.set(project, [...formerConnections.of(project), ...ended]);
      connections.set(project, without(connections.of(project), data.id));
    },
  }),
};
