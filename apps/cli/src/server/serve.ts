import { randomUUID } from 'node:crypto';
import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { ensureHome, homePath } from '#agent/home/home';
import { keystorePath, readKeystore, updateKeystore } from '#agent/home/keystore';
import { announceLocalServer, withdrawLocalServer } from '#agent/home/local-server';
import { Refusal } from '#contract/refusal';
import { randomKey, sha256 } from '#engine/hashing';
import type { Gateway } from '#gateway/gateway';
import { type StoreOptions, storeUrls } from '../backup/stores.js';
import { type OutputOptions, printNotice } from '../terminal/output.js';
import { firstSteps } from './first-steps.js';
import { identifiedServers } from './identify.js';

export interface ServeOptions extends OutputOptions, StoreOptions {
  port: number;
  host: string;
  rateLimit: number;
  allowHost?: string[];
  recoverOwner?: string | true;
}

export async function serve(options: ServeOptions): Promise<void> {
  ensureHome();
  if (options.recoverOwner !== undefined) await requireNoLocalServer();
  const logger = createLogger();
  const { openGateway } = await import('#gateway/gateway');
  const { port, host, rateLimit, allowHost: allowedHosts = [] } = options;
  const instance = randomUUID();
  const settings = { instance, port, host, rateLimit, allowedHosts, secretsKey: secretsKey(), logger };
  const gateway = await openGateway({ ...storeUrls(options), ...settings });
  const stopSignal = untilStopSignal();
  try {
    await admitOwner(gateway, options.recoverOwner);
    const url = await gateway.listen().catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'EADDRINUSE' ? 'the port is in use' : error.message;
      throw new Refusal(
        'UNAVAILABLE',
        `Cannot listen on ${host}:${port}: ${cause}. Pick another with --port or --host.`,
      );
    });
    announce(url, instance, logger);
    process.stdout.write(options.json ? `${JSON.stringify({ url })}\n` : `listening on ${url}\n`);
    logger.info({ url, home: homePath() }, 'gateway started');
    if (gateway.engine.directory.state.projects.size === 0 && hasOwnerKey(gateway)) printNotice(firstSteps(url));
    await stopSignal;
  } finally {
    await gateway.stop();
    withdrawLocalServer(instance);
  }
  logger.info('gateway stopped');
}

/**
 * The listeners stay: the keystore's lock library raises a signal again, to its deadly default, when it finds no other
 * listener. A file-size limit must fail the write, not end the server.
 */
function untilStopSignal(): Promise<unknown> {
  process.on('SIGXFSZ', () => undefined);
  return new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
}

/** The keystore has room for one owner key, and the server that is running may be on another store. */
async function requireNoLocalServer(): Promise<void> {
  const [running] = await identifiedServers();
  if (!running) return;
  throw new Refusal(
    'CONFLICT',
    `--recover-owner would replace the owner key of the server at ${running.url}. Run \`dibs stop\` first, or set another DIBS_HOME.`,
  );
}

/** Of several gateways on one store, only the first has the owner's key. */
function hasOwnerKey({ engine }: Gateway): boolean {
  return engine.directory.state.keyWithHash(sha256(readKeystore().localOwnerKey ?? ''))?.revokedAt === null;
}

/** The key is in the keystore before the store knows it, so that no crash leaves an owner whom nobody can be. */
async function admitOwner(gateway: Gateway, recover: string | true | undefined): Promise<void> {
  if (recover !== undefined) {
    const key = randomKey();
    await gateway.admitOwner(key, { name: recover === true ? undefined : recover });
    await updateKeystore((keystore) => (keystore.localOwnerKey = key));
    return printNotice(`A new owner key is in ${keystorePath()}. Revoke the lost one with \`dibs key revoke\`.`);
  }
  if (gateway.engine.directory.state.members.size > 0) return;
  await gateway.admitOwner(
    readKeystore().localOwnerKey ?? (await updateKeystore((keystore) => (keystore.localOwnerKey ??= randomKey()))),
  );
}

/** A server on a full disk still answers reads. */
function announce(url: string, instance: string, logger: Logger): void {
  try {
    announceLocalServer(url, instance);
  } catch (error) {
    logger.warn({ err: error }, 'cannot record the address, so commands need DIBS_URL and DIBS_KEY');
  }
}

function secretsKey(): string | undefined {
  const key = process.env.DIBS_SECRETS_KEY?.trim() || undefined;
  if (key === undefined || key.length >= 32) return key;
  throw new Refusal('INVALID', 'DIBS_SECRETS_KEY has under 32 characters. Make one with `openssl rand -hex 32`.');
}

function createLogger(): Logger {
  const level = process.env.DIBS_LOG_LEVEL ?? 'info';
  const levels = ['debug', 'info', 'warn', 'error', 'silent'];
  if (!levels.includes(level)) throw new Refusal('INVALID', `DIBS_LOG_LEVEL must be one of ${levels.join(', ')}.`);
  // A log that cannot be written must not stop the queue.
  const stderr = destination({ fd: 2, sync: true, maxLength: 1 << 20 }).on('error', () => undefined);
  return pino({ level, base: undefined, timestamp: stdTimeFunctions.isoTime }, stderr);
}
