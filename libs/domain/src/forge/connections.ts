import type { ForgeConnection } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import { actorOf } from '../model/caller.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { connections, formerConnections } from './events.js';

const maxConnections = 20;

type Options = Pick<ForgeConnection, 'issues' | 'label' | 'publish'>;

/** A connection that the forge has confirmed. Options that it leaves out stay as they were. */
export type Wanted = Omit<ForgeConnection, 'id' | keyof Options> & Partial<Options>;

const streamOf = (project: Project): string => `forge-${project.prefix}`;
const isSame = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

/** The connection of that repository name, or else the one that has no name. */
export function connectionFor(project: Project, repository: string | null): ForgeConnection | undefined {
  const all = connections.of(project);
  return all.find((one) => one.repository === repository) ?? all.find((one) => one.repository === null);
}

export function notConnected(subject: string): Refusal {
  const next = 'An owner connects it with `dibs forge connect github|gitea OWNER/REPO`.';
  return new Refusal('NOT_FOUND', `${subject} is connected to no forge. ${next}`);
}

export function connectForge(
  { project, caller }: DecisionContext,
  wanted: Wanted,
  hasMoved = false,
): { connection: ForgeConnection; renewed: boolean } {
  const all = connections.of(project);
  const ofName = all.find(({ repository }) => repository === wanted.repository);
  const ofPage = all.find(({ webUrl }) => isSame(webUrl, wanted.webUrl));
  if (ofPage && ofPage !== ofName) {
    const whose = ofPage.repository ?? 'the whole project';
    const next = `To change that, run \`dibs forge disconnect ${ofPage.slug}\` first.`;
    throw new Refusal('CONFLICT', `${ofPage.slug} is already connected, for ${whose}. ${next}`);
  }
  if (ofName && !ofPage && !hasMoved) {
    throw new Refusal(
      'CONFLICT',
      `${wanted.repository ?? project.prefix} is connected to ${ofName.webUrl}. If this is that repository under a new ` +
        'name or address, add --moved. If it is a second one, name it with --repository. To replace the first, run ' +
        `\`dibs forge disconnect ${ofName.slug}\`.`,
    );
  }
  if (!ofName && hasMoved) throw new Refusal('INVALID', 'Nothing is connected that could have moved. Omit --moved.');
  if (!ofName && all.length >= maxConnections)
    throw new Refusal('TOO_LARGE', `A project has up to ${maxConnections} connections. Disconnect one first.`);

  const earlier = ofName ?? formerConnections.of(project).find(({ webUrl }) => isSame(webUrl, wanted.webUrl));
  const { issues = ofName?.issues ?? true, label = ofName?.label ?? null, publish = ofName?.publish ?? false } = wanted;
  if (!issues && (wanted.publish || wanted.label))
    throw new Refusal('INVALID', '--label and --publish are about issues, which are off. Add --issues, or omit them.');
  const connection = { ...wanted, id: earlier?.id ?? `fg-${project.position + 1}`, issues, label, publish };
  project.record(streamOf(project), { type: 'ForgeConnected', data: connection }, actorOf(caller));
  return { connection, renewed: ofName !== undefined };
}

/** The one with that `OWNER/REPO`, or else that of the caller's repository, or the only one. */
export function chosenConnection({ project, caller }: DecisionContext, slug: string | undefined): ForgeConnection {
  const all = connections.of(project);
  if (all.length === 0) throw notConnected(project.prefix);
  const named = all.filter((one) => slug === undefined || isSame(one.slug, slug));
  const own = named.find(({ repository }) => repository === (caller.repository ?? null));
  // From inside one repository, another's connection is ended only by its name.
  const isOthers = slug === undefined && caller.repository !== undefined && named[0]!.repository !== null;
  const chosen = own ?? (named.length === 1 && !isOthers ? named[0] : undefined);
  if (chosen) return chosen;
  const known = all.map((one) => one.slug).join(', ');
  throw new Refusal(named.length === 0 ? 'NOT_FOUND' : 'INVALID', `Name one of the connections: ${known}.`);
}

export function disconnectForge(
  { project, caller }: DecisionContext,
  connection: ForgeConnection,
): { connection: ForgeConnection } {
  const { id, slug } = connection;
  if (connections.of(project).some((one) => one.id === id))
    project.record(streamOf(project), { type: 'ForgeDisconnected', data: { id, slug } }, actorOf(caller));
  return { connection };
}
