import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Result } from '#contract/operations';
import type { DirectoryContext } from '#domain/directory/administration';
import { acceptInvitation, approveLogin, describeLogin, startLogin } from '#domain/directory/logins';
import { mintedWithHash, sha256 } from '#engine/hashing';
import type { Call } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';
import { Attempts } from './attempts.js';

/** No vowels, so that no code spells a word. */
const codeLetters = 'BCDFGHJKLMNPQRSTVWXZ';

const hashOfCode = (code: string): string => sha256(code.toUpperCase().replace(/[^A-Z]/g, ''));

/** The calls that make or take a short code, and so must be rationed. */
@Injectable()
export class Logins {
  private readonly starts = new Attempts(30, 'logins');
  private readonly wrongCodes = new Attempts(10, 'wrong codes');

  constructor(private readonly decisions: Decisions) {}

  async start(call: Call<'start_login'>): Promise<Result<'start_login'>> {
    await this.starts.take(call.context.caller.keyId);
    const half = (): string => Array.from({ length: 4 }, () => codeLetters[randomInt(codeLetters.length)]).join('');
    const userCode = `${half()}-${half()}`;
    const { keyHash, machine = null } = call.args;
    const { expiresAt } = await this.decisions.inDirectory(call, ({ directory }) =>
      startLogin(directory, mintedWithHash(keyHash), hashOfCode(userCode), machine),
    );
    return { userCode, verificationPath: `/device?code=${userCode}`, expiresAt, intervalSeconds: 1 };
  }

  describe(call: Call<'describe_login'>): Promise<Result<'describe_login'>> {
    return this.guessing(call, ({ directory }) => describeLogin(directory, hashOfCode(call.args.userCode)));
  }

  approve(call: Call<'approve_login'>): Promise<Result<'approve_login'>> {
    return this.guessing(call, (context) => approveLogin(context, hashOfCode(call.args.userCode), call.args.deny));
  }

  acceptInvitation(call: Call<'accept_invitation'>): Promise<Result<'accept_invitation'>> {
    const { invitation, userCode } = call.args;
    return this.guessing(call, ({ directory }) =>
      acceptInvitation(directory, sha256(invitation.trim()), hashOfCode(userCode)),
    );
  }

  private guessing<Answer>(call: Call, decide: (context: DirectoryContext) => Answer): Promise<Answer> {
    return this.wrongCodes.guess(call.context.caller.keyId, () => this.decisions.inDirectory(call, decide));
  }
}
