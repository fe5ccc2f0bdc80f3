import { hash, randomBytes } from 'node:crypto';
import type { MintedKey } from '#domain/directory/administration';

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** The hash of an event, given that of the one before it. The first follows the empty string. */
export function chainHash(previousHash: string, json: string): string {
  return sha256(previousHash + json);
}

export function randomKey(): string {
  return `dibs_${randomBytes(32).toString('base64url')}`;
}

/** Keys are long and random, so a fast hash is safe. */
export function minted(key: string): MintedKey {
  return mintedWithHash(sha256(key));
}

export function mintedWithHash(keyHash: string): MintedKey {
  return { id: `key_${sha256(keyHash).slice(0, 12)}`, keyHash };
}

/**
 * The secrets that one call hands out. They are derived rather than drawn, so that a repeated call gets the same ones
 * although only their hashes are stored.
 */
export class CallSecrets {
  constructor(
    private readonly callersKey: string,
    /** The same for a repeated call, and for no other. */
    private readonly nonce: string,
  ) {}

  hash(secret: string): string {
    return sha256(secret);
  }

  /** The claim token for the event at that position. */
  at(position: number): string {
    return `claim_${this.derive('claim', position).slice(0, 24)}`;
  }

  keyAt(position: number): string {
    return `dibs_${this.derive('key', position)}`;
  }

  derive(purpose: string, position: number): string {
    // SHA-3 with the key in front is a MAC. HMAC cannot replace it: a repeated call may reach a gateway of another
    // release, which must derive the very token, key, invitation or link whose hash the first one stored.
    return hash('sha3-256', `${this.callersKey} ${purpose} ${position} ${this.nonce}`, 'base64url');
  }
}
