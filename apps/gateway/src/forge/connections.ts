import { Injectable } from '@nestjs/common';
import type { Arguments, Result } from '#contract/operations';
import type { ForgeConnection, ForgeStatus } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import { requirePermission } from '#domain/directory/access';
import { chosenConnection, connectForge, disconnectForge, notConnected } from '#domain/forge/connections';
import { connections } from '#domain/forge/events';
import { iso } from '#domain/model/time';
import { type ForgeRepository, isFault } from '#forge/port';
import type { Call } from '../calls/call.js';
import { afterCommit, Decisions } from '../calls/decisions.js';
import { credentialFrom, forgeUrlOf, refusalAfter, warningsAbout } from './checks.js';
import { missingCredential, nextStepAfter, passesByItself } from './faults.js';
import { type Credential, ForgeAccess } from './forge-access.js';
import { nameOf, nextRoundAt } from './round-record.js';
import { Rounds } from './rounds.js';

/** Under the time for which a client waits for an answer. */
const checkMs = 12_000;

/**
 * The operations on connections. A connection is in the log for longer than its credential is among the secrets, so a
 * crash between the two writes leaves one that shows as failing, and never a secret that nobody can see or erase.
 */
@Injectable()
export class Connections {
  constructor(
    private readonly decisions: Decisions,
    private readonly access: ForgeAccess,
    private readonly rounds: Rounds,
  ) {}

  async connect(call: Call<'connect_forge'>): Promise<Result<'connect_forge'>> {
    const { args, context } = call;
    const prefix = context.project!;
    const { kind, slug, issues, publish } = args;
    const { loop } = await this.decisions.queueOf(call);
    await loop.refresh();
    const earlier = earlierOf(connections.of(loop.state), args, context.caller.repository);
    const place = { kind, slug, url: forgeUrlOf(args, earlier) };
    const credential = await this.credentialFor(prefix, args, earlier?.url === place.url ? earlier : undefined);
    const { found, account } = await this.check(place, credential);

    const wanted = {
      ...place,
      slug: found.fullName,
      webUrl: found.url,
      account,
      repository: args.repository ?? (earlier ? earlier.repository : (context.caller.repository ?? null)),
      issues,
      publish,
      label: args.noLabel ? null : args.label?.trim() || undefined,
    };
    const result = await this.decisions.inProject(call, (context) => connectForge(context, wanted, args.moved));
    const { connection } = result;
    // A repeat of the call must not bring back the credential of a connection that has ended since.
    if (connections.of(loop.state).some(({ id }) => id === connection.id)) {
      await this.access.keep(nameOf(prefix, connection), place, credential).catch(afterCommit);
      await this.rounds.enroll(prefix, connection).catch(afterCommit);
    }
    return { ...result, warnings: warningsAbout(connection, found) };
  }

  async status(call: Call<'forge_status'>): Promise<Result<'forge_status'>> {
    const all = await this.decisions.inProject(call, ({ project }) => connections.of(project));
    return { connections: await this.statusesOf(call, all) };
  }

  async disconnect(call: Call<'disconnect_forge'>): Promise<Result<'disconnect_forge'>> {
    const prefix = call.context.project!;
    const queue = await this.decisions.queueOf(call);
    await queue.loop.refresh();
    const choose = (): ForgeConnection => chosenConnection(this.decisions.contextOf(call, queue), call.args.slug);
    const chosen = await queue.loop.submit({ decide: choose, readOnly: true });
    await this.rounds.withdraw(prefix, chosen);
    await this.access.erase(nameOf(prefix, chosen));
    return this.decisions.inProject(call, (context) => disconnectForge(context, chosen));
  }

  async sync(call: Call<'sync_forge'>): Promise<Result<'sync_forge'>> {
    const { caller, project: prefix, signal } = call.context;
    requirePermission(caller, 'syncForge', 'A round with the forge');
    const all = await this.decisions.inProject(call, ({ project }) => connections.of(project));
    if (all.length === 0) throw notConnected(prefix!);
    const askedAt = Math.min(call.args.askedAt ?? Infinity, this.decisions.engine.clock.now);
    const patience = new AbortController();
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, call.args.waitSeconds * 1000);
    signal.addEventListener('abort', giveUp);
    try {
      const ended = await Promise.all(all.map((one) => this.rounds.runNow(prefix!, one, patience.signal, askedAt)));
      return { finished: ended.every(Boolean), askedAt, connections: await this.statusesOf(call, all) };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  /** The one that is kept goes only to the address that it was given for. */
  private async credentialFor(
    prefix: string,
    args: Arguments<'connect_forge'>,
    earlier: ForgeConnection | undefined,
  ): Promise<Credential> {
    if (args.credential !== undefined) return credentialFrom(args, args.credential);
    const missing = new Refusal('INVALID', 'There is no token. Give one on standard input, or in DIBS_FORGE_TOKEN.', {
      argument: 'credential',
    });
    if (!earlier || args.appId !== undefined) throw missing;
    return this.access.credentialOf(nameOf(prefix, earlier), earlier).catch((error: unknown) => {
      throw isFault(error) ? missing : error;
    });
  }

  private async check(
    place: Pick<ForgeConnection, 'kind' | 'url' | 'slug'>,
    credential: Credential,
  ): Promise<{ found: ForgeRepository; account: string }> {
    try {
      await this.access.checkAddress(place);
      const forge = await this.access.open(place, credential, AbortSignal.timeout(checkMs));
      return { found: await forge.repository(), account: await forge.whoAmI() };
    } catch (error) {
      throw isFault(error) ? refusalAfter(error) : error;
    }
  }

  private async statusesOf(call: Call, all: ForgeConnection[]): Promise<ForgeStatus[]> {
    const { prefix, settings } = (await this.decisions.queueOf(call)).loop.state;
    const statusOf = async (connection: ForgeConnection): Promise<ForgeStatus> => {
      const record = await this.rounds.recordOf(prefix, connection);
      const { failure, lastRound, lastChange, syncedAt, faults = [] } = record ?? {};
      const lost = `${missingCredential}. ${nextStepAfter('bad-credential', connection)}`;
      const dueAt = record && Math.max(nextRoundAt(record, settings.forgePollSeconds), this.decisions.engine.clock.now);
      return {
        ...connection,
        state: record && !failure ? 'ok' : failure && passesByItself(failure.kind) ? 'waiting' : 'failing',
        problem: record ? (failure?.reason ?? null) : lost,
        failingSince: failure ? iso(failure.since) : null,
        lastRound: lastRound
          ? { ...lastRound, startedAt: iso(lastRound.startedAt), endedAt: iso(lastRound.endedAt) }
          : null,
        lastChange: lastChange ? { ...lastChange, at: iso(lastChange.at) } : null,
        syncedAt: syncedAt === undefined ? null : iso(syncedAt),
        nextRoundAt: dueAt === undefined ? null : iso(dueAt),
        faults: faults.map(({ item, problem, since }) => ({ item, problem, since: iso(since) })),
      };
    };
    return Promise.all(all.map(statusOf));
  }
}

/** The connection that a call renews, wherever it is made from. */
function earlierOf(
  all: ForgeConnection[],
  { kind, slug, moved, repository }: Arguments<'connect_forge'>,
  callersRepository: string | undefined,
): ForgeConnection | undefined {
  const name = repository ?? callersRepository ?? null;
  const alike = all.filter((one) => one.kind === kind && (moved || one.slug.toLowerCase() === slug.toLowerCase()));
  const only = alike.length === 1 && repository === undefined ? alike[0] : undefined;
  return alike.find((one) => one.repository === name) ?? only;
}
