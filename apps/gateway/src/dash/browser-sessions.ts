import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#contract/refusal';
import type { KeyInfo } from '#contract/results';
import { keyBehind, sessionSeconds, signIn, signOut } from '#domain/directory/dash-passes';
import { Engine } from '#engine/engine';
import { sha256 } from '#engine/hashing';

const csrfHeader = 'dibs-csrf';

const randomHalf = (): string => randomBytes(32).toString('base64url');

/**
 * A session's secret has two halves, of which the log holds one hash. The cookie is out of any script's reach. The
 * other half is kept by the page and sent in a header, which stops requests from other sites, and also other servers
 * on this host, to which a browser shows the cookie because cookies know no ports.
 */
@Injectable()
export class BrowserSessions {
  constructor(private readonly engine: Engine) {}

  /** Resolves to the page's half. */
  async signIn(code: string, request: FastifyRequest, reply: FastifyReply): Promise<string> {
    const cookie = randomHalf();
    const token = randomHalf();
    const { directory } = this.engine;
    const replaced = sha256(this.secretOf(request));
    await directory.submit({
      decide: () => {
        signIn(directory.state, sha256(code), sha256(`${cookie}.${token}`));
        signOut(directory.state, replaced);
      },
    });
    this.setCookie(request, reply, cookie, sessionSeconds);
    return token;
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
    throw new Refusal('UNAUTHORIZED', 'This browser is signed out. Run `dibs dash` to sign in again.');
  }

  keyOf(secret: string): KeyInfo | undefined {
    return keyBehind(this.engine.directory.state, 'session', sha256(secret), this.engine.clock.now);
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
