import { Injectable } from '@nestjs/common';
import type { ForgeConnection } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import { SecretLocked, Secrets } from '#engine/secrets';
import { type Forge, type ForgeConnection as Target, ForgeFault } from '#forge/port';
import { checkedIpsOf } from '../notifications/address.js';
import { GatewayOptions } from '../options.js';
import { missingCredential } from './faults.js';

export type Credential = Target['credential'];
type Place = Pick<ForgeConnection, 'kind' | 'url' | 'slug'>;

/** The secret says where it was checked, so that no crash and no race can send it to another address. */
interface Stored extends Pick<Place, 'url'> {
  credential: Credential;
}

/** Keeps credentials, and opens forges with them. Whatever goes wrong with either is a `ForgeFault`. */
@Injectable()
export class ForgeAccess {
  constructor(
    private readonly secrets: Secrets,
    private readonly options: GatewayOptions,
  ) {}

  async credentialOf(name: string, { url }: Place): Promise<Credential> {
    const stored = await this.secrets.read<Stored>(name).catch((error: unknown) => {
      throw error instanceof SecretLocked
        ? new ForgeFault('bad-credential', `Its credential is locked. ${error.message}`)
        : error;
    });
    if (stored?.url !== url) throw new ForgeFault('bad-credential', missingCredential);
    return stored.credential;
  }

  keep(name: string, { url }: Place, credential: Credential): Promise<void> {
    return this.secrets.write(name, { url, credential } satisfies Stored);
  }

  erase(name: string): Promise<void> {
    return this.secrets.erase(name);
  }

  /** A forge's address is under the same rule as a channel's, and a name can come to mean another. */
  async checkAddress({ url }: Place): Promise<void> {
    if (url === null) return;
    await checkedIpsOf(new URL(url)).catch((error: unknown) => {
      if (error instanceof Refusal) throw new ForgeFault('invalid', error.message);
      throw new ForgeFault('outage', `The server cannot resolve ${new URL(url).hostname}`);
    });
  }

  async open({ kind, url, slug }: Place, credential: Credential, signal: AbortSignal): Promise<Forge> {
    const open = this.options.openForge ?? (await import('#forge/open')).openForge;
    return open({ kind, url: url ?? undefined, repository: slug, credential }, { signal, fetch: checkedFetch });
  }
}

/** A forge's answer can lead to another host, as for a check's log. */
async function checkedFetch(...[input, init]: Parameters<typeof fetch>): Promise<Response> {
  await checkedIpsOf(new URL(input instanceof Request ? input.url : input));
  return fetch(input, init);
}
