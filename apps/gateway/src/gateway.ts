import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import { CommandBus } from '@nestjs/cqrs';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Logger } from 'pino';
import { issueOwnerKey } from '#domain/directory/administration';
import { projectLog } from '#domain/model/events';
import { Engine } from '#engine/engine';
import { minted } from '#engine/hashing';
import { openStore } from '#store/open-store';
import { openViewDatabase } from '#views/open-views';
import { SqlSnapshots } from '#views/snapshots';
import { SqlViews } from '#views/sql-views';
import { LeaseExpired } from './claims/commands.js';
import { Rounds } from './forge/rounds.js';
import { GatewayModule } from './gateway.module.js';
import { createHttpApp } from './http/http-app.js';
import { logClockJumps } from './monitoring/clock.js';
import { Notifier } from './notifications/notifier.js';
import type { GatewayOptions } from './options.js';

/** How long a stop waits for the requests under way. */
const drainMs = 5000;
const troubleLogIntervalMs = 10_000;

export interface Gateway {
  app: NestFastifyApplication;
  engine: Engine;
  /** Makes that key an owner's person key: always with `force`, and otherwise only in an empty store. */
  admitOwner(key: string, force?: { name?: string }): Promise<boolean>;
  /** Resolves to the URL. */
  listen(): Promise<string>;
  stop(): Promise<void>;
}

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const store = await openStore(options.storeUrl, { readStoreUrl: options.readStoreUrl });
  const onTrouble = throttledWarning(options.logger);
  const database = await openViewDatabase(options.readStoreUrl).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const views = new SqlViews(database, store, onTrouble);
  const engine = new Engine(store, Date.now, new SqlSnapshots(database.db)).on('trouble', onTrouble);
  engine.on('loaded', (project, position, snapshotAt) =>
    options.logger.debug({ project, snapshotAt, position }, 'project loaded'),
  );
  engine.on('dropped', (project) => options.logger.debug({ project }, 'project dropped'));
  engine.on('reloaded', (log, lost) =>
    options.logger.error({ log, lost }, 'the store has lost acknowledged events, so their log was loaded again'),
  );
  logClockJumps(engine, options.logger);
  let app: NestFastifyApplication | undefined;

  const stop = async (): Promise<void> => {
    engine.beginStop();
    const server = app?.getHttpServer();
    const closing = setInterval(() => server?.closeIdleConnections(), 20);
    const impatience = setTimeout(() => server?.closeAllConnections(), drainMs);
    await app?.close();
    [closing, impatience].forEach(clearTimeout);
    await engine.stop();
    await views.close();
    await store.close();
  };

  try {
    await engine.load();
    followLogs(engine, views);
    app = await (await createHttpApp(GatewayModule.on(options, engine, views), options)).init();
  } catch (error) {
    await stop();
    throw error;
  }
  const ready = app;
  return {
    app,
    engine,
    stop,
    admitOwner: (key, force) => admitOwner(engine, key, force),
    listen: () => listen(ready, engine, options),
  };
}

function followLogs(engine: Engine, views: SqlViews): void {
  const projectLogPrefix = projectLog('');
  engine.on('appended', (prefix, _durationMs, events) => views.followSoon(prefix, events.at(-1)!.position));
  engine.on('advanced', (log, position) => {
    if (log.startsWith(projectLogPrefix)) views.followLater(log.slice(projectLogPrefix.length), position);
  });
  for (const [prefix, { position }] of engine.projects.heads()) views.followSoon(prefix, position);
}

function admitOwner({ directory }: Engine, key: string, force: { name?: string } | undefined): Promise<boolean> {
  return directory.submit({
    decide: () => {
      const admits = force !== undefined || directory.state.members.size === 0;
      if (admits) issueOwnerKey(directory.state, minted(key), force?.name);
      return admits;
    },
    // An empty store has nothing to serve, but one with a full disk still has.
    readOnly: force === undefined && directory.state.members.size > 0,
  });
}

async function listen(app: NestFastifyApplication, engine: Engine, { host, port }: GatewayOptions): Promise<string> {
  await app.listen(port, host);
  const commands = app.get(CommandBus);
  engine.start((project) => commands.execute(new LeaseExpired(project)));
  const reachableHost = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  const url = `http://${reachableHost}:${(app.getHttpServer().address() as AddressInfo).port}`;
  app.get(Notifier).start(url);
  app.get(Rounds).start(url);
  return url;
}

/** Background work is retried several times a second, and one line says as much as a hundred. */
function throttledWarning(logger: Logger): (error: unknown) => void {
  let loggedAt = -Infinity;
  return (error) => {
    if (performance.now() - loggedAt < troubleLogIntervalMs) return;
    loggedAt = performance.now();
    logger.warn({ err: error }, 'background work failed, and will be tried again');
  };
}
