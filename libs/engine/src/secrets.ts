import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import type { RecordStore } from '#store/port';
import { changeRecord } from './records.js';

const cipher = 'aes-256-gcm';
const storeKeyRecord = 'secrets-key';

interface Sealed {
  key: 'given' | 'store';
  nonce: string;
  text: string;
  tag: string;
}

/** A secret was sealed with a key that this gateway was not given. */
export class SecretLocked extends Error {
  constructor() {
    super('This gateway does not have the DIBS_SECRETS_KEY with which it was stored');
  }
}

/**
 * Credentials and addresses, kept in the store but outside its logs. Each is encrypted: with the key that the gateway
 * was given, or else with one that the store holds, which only keeps them out of the database's statement logs.
 */
export class Secrets {
  constructor(
    private readonly records: RecordStore,
    private readonly givenKey: string | undefined,
  ) {}

  /** A name is made of letters, digits and hyphens. Rejects with SecretLocked. */
  async read<Secret>(name: string): Promise<Secret | undefined> {
    const { value } = await this.records.read(recordOf(name));
    if (value === null) return undefined;
    const sealed = JSON.parse(value) as Sealed;
    const key = sealed.key === 'given' ? this.givenKey : await this.storeKey();
    if (key === undefined) throw new SecretLocked();
    const opener = createDecipheriv(cipher, bytesOf(key), Buffer.from(sealed.nonce, 'base64'));
    opener.setAAD(Buffer.from(name)).setAuthTag(Buffer.from(sealed.tag, 'base64'));
    try {
      return JSON.parse(Buffer.concat([opener.update(sealed.text, 'base64'), opener.final()]).toString()) as Secret;
    } catch {
      throw new SecretLocked();
    }
  }

  async write(name: string, secret: object): Promise<void> {
    const nonce = randomBytes(12);
    const sealer = createCipheriv(cipher, bytesOf(this.givenKey ?? (await this.storeKey())), nonce);
    sealer.setAAD(Buffer.from(name));
    const text = Buffer.concat([sealer.update(JSON.stringify(secret)), sealer.final()]);
    const sealed: Sealed = {
      key: this.givenKey === undefined ? 'store' : 'given',
      nonce: nonce.toString('base64'),
      text: text.toString('base64'),
      tag: sealer.getAuthTag().toString('base64'),
    };
    await changeRecord(this.records, recordOf(name), () => sealed);
  }

  async erase(name: string): Promise<void> {
    await changeRecord(this.records, recordOf(name), () => undefined);
  }

  private storeKey(): Promise<string> {
    return changeRecord(
      this.records,
      storeKeyRecord,
      (key: string | undefined) => key ?? randomBytes(32).toString('base64'),
    );
  }
}

const recordOf = (name: string): string => `secret-${name}`;

/** Keys are long and random, so a fast hash is safe. */
const bytesOf = (key: string): Buffer => Buffer.from(hash('sha256', key), 'hex');
