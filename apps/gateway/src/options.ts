import type { Logger } from 'pino';
import type { Forge, ForgeConnection, ForgeOptions } from '#forge/port';
import type { Step } from './forge/step.js';

/** A class, so that it is also its own injection token. */
export abstract class GatewayOptions {
  abstract storeUrl: string;
  abstract readStoreUrl: string;
  abstract host: string;
  abstract port: number;
  /** Requests a second for each key. 0 lifts the limit. */
  abstract rateLimit: number;
  /** Names by which clients may reach the gateway, beside the loopback ones. */
  abstract allowedHosts: string[];
  /** Encrypts the secrets that are kept outside the log. */
  abstract secretsKey?: string;
  /** Tells this run of the gateway from any other at its address. */
  abstract instance?: string;
  abstract logger: Logger;
  /** For tests, in place of the real forges and the real steps of a round. */
  abstract openForge?: (connection: ForgeConnection, options: ForgeOptions) => Promise<Forge>;
  abstract forgeSteps?: Step[];
}
