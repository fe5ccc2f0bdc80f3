import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#contract/refusal';
import type { KeyInfo } from '#contract/results';
import { join, keyBehind, sessionSeconds, signIn, signInWithKey, signOut } from '#domain/directory/dash-passes';
import type { Directory } from '#domain/directory/directory';
import { Engine } from '#engine/engine';
import { mintedWithHash, sha256 } from '#engine/hashing';

const csrfHeader = 'dibs-csrf';

const randomHalf = (): string => randomBytes(32).toString('base64url');

/** No bearer token has a space, so a sign-in key matches none, and opens nothing but the Dash. */
const hashOfSignInKey = (signInKey: string): string => sha256(`sign-in ${signInKey.trim()}`);

interface SignedIn {
  /** The page's half of the session's secret. */
  token: string;
}

/**
 * A session's secret has two halves, of which the log holds one hash. The cookie is out of any script's reach. The
 * other half is kept by the page and sent in a header, which stops requests from other sites, and also other servers
 * on this host, to which a browser shows the cookie because cookies know no ports.
 */
@Injectable()
export class BrowserSessions {
  constructor(private readonly engine: Engine) {}

  signIn(code: string, request: FastifyRequest, reply: FastifyReply): Promise<SignedIn> {
    return this.start(request, reply, (directory, secretHash) => signIn(directory, sha256(code), secretHash));
  }

  signInWithKey(signInKey: string, request: FastifyRequest, reply: FastifyReply): Promise<SignedIn> {
    const keyHash = hashOfSignInKey(signInKey);
    return this.start(request, reply, (directory, secretHash) => signInWithKey(directory, keyHash, secretHash));
  }

  async join(
    invitation: string,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<SignedIn & { signInKey: string }> {
    const signInKey = `signin_${randomHalf()}`;
    const minted = mintedWithHash(hashOfSignInKey(signInKey));
    const signedIn = await this.start(request, reply, (directory, secretHash) =>
      join(directory, sha256(invitation), minted, secretHash),
    );
    return { ...signedIn, signInKey };
  }

  async signOut(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { directory } = this.engine;
    const secretHash = sha256(this.secretOf(request));
    if (await directory.submit({ decide: () => signOut(directory.state, secretHash) }))
      this.setCookie(request, reply, '', 0);
  }

  /** The request's secret, and the person key for which it stands. */
  async require(request: FastifyRequest): Promise<{ secret: string; key: KeyInfo }> {
    const secret = this.secretOf(request);
    await this.engine.currentDirectory();
    // Another gateway may have signed it in a moment ago.
    if (!this.keyOf(secret)) await this.engine.currentDirectory(true);
    const key = this.keyOf(secret);
    if (key) return { secret, key };
    throw new Refusal(
      'UNAUTHORIZED',
      'This browser is signed out. Sign in again with your sign-in key, or with `dibs dash`.',
    );
  }

  keyOf(secret: string): KeyInfo | undefined {
    return keyBehind(this.engine.directory.state, 'session', sha256(secret), this.engine.clock.now);
  }

  /** The new session replaces the one that the browser had. */
  private async start(
    request: FastifyRequest,
    reply: FastifyReply,
    admit: (directory: Directory, secretHash: string) => void,
  ): Promise<SignedIn> {
    const cookie = randomHalf();
    const token = randomHalf();
    const { directory } = this.engine;
    const replaced = sha256(this.secretOf(request));
    await directory.submit({
      decide: () => {
        admit(directory.state, sha256(`${cookie}.${token}`));
        signOut(directory.state, replaced);
      },
    });
    this.setCookie(request, reply, cookie, sessionSeconds);
    return { token };
  }

  private secretOf({ headers }: FastifyRequest): string {
    const cookie = parseCookie(headers.cookie ?? '')[this.cookieName()];
    return `${cookie ?? ''}.${(headers[csrfHeader] as string | undefined) ?? ''}`;
  }

  /** The same on every gateway of one installation, and another for a demo on the same host. */
  private cookieName(): string {
    const [firstKeyId = ''] = this.engine.directory.state.keys.keys();
    return `dibs_${sha256(firstKeyId).slice(0, 8)}`;
  }

  private setCookie(request: FastifyRequest, reply: FastifyReply, value: string, maxAgeSeconds: number): void {
    const cookie = stringifySetCookie({
      name: this.cookieName(),
      value,
      path: '/dash/',
      maxAge: maxAgeSeconds,
      httpOnly: true,
      sameSite: 'strict',
      // The page's own origin tells of TLS even where a proxy has ended it.
      secure: request.headers.origin?.startsWith('https:') ?? false,
    });
    reply.header('set-cookie', cookie);
  }
}
