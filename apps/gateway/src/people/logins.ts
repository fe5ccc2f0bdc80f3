import { randomInt } from 'node:crypto';
import { Inject } from '@nestjs/common';
import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import type { DirectoryContext } from '#domain/directory/administration';
import { acceptInvitation, approveLogin, describeLogin, loginState, startLogin } from '#domain/directory/logins';
import { mintedWithHash, sha256 } from '#engine/hashing';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { Attempts } from './attempts.js';

export class StartLogin extends Call<'start_login'> {}
export class PollLogin extends Call<'poll_login'> {}
export class DescribeLogin extends Call<'describe_login'> {}
export class ApproveLogin extends Call<'approve_login'> {}
export class AcceptInvitation extends Call<'accept_invitation'> {}

/** No vowels, so that no code spells a word. */
const codeLetters = 'BCDFGHJKLMNPQRSTVWXZ';

const hashOfCode = (code: string): string => sha256(code.toUpperCase().replace(/[^A-Z]/g, ''));

abstract class LoginHandler extends Handler {
  @Inject(Attempts) protected readonly attempts!: Attempts;

  protected guessing<Answer>(call: Call, decide: (context: DirectoryContext) => Answer): Promise<Answer> {
    return this.attempts.guess(call.context.caller.keyId, () => this.decisions.inDirectory(call, decide));
  }
}

@CommandHandler(StartLogin)
class StartLoginHandler extends LoginHandler {
  async execute(call: StartLogin): Promise<Result<'start_login'>> {
    this.attempts.take('logins', call.context.caller.keyId, 30);
    const half = (): string => Array.from({ length: 4 }, () => codeLetters[randomInt(codeLetters.length)]).join('');
    const userCode = `${half()}-${half()}`;
    const { keyHash, machine = null } = call.args;
    const { expiresAt } = await this.decisions.inDirectory(call, ({ directory }) =>
      startLogin(directory, mintedWithHash(keyHash), hashOfCode(userCode), machine),
    );
    return { userCode, verificationPath: `/device?code=${userCode}`, expiresAt, intervalSeconds: 1 };
  }
}

@QueryHandler(PollLogin)
class PollLoginHandler extends Handler {
  execute(call: PollLogin): Promise<Result<'poll_login'>> {
    return this.decisions.inDirectory(call, ({ directory }) => loginState(directory, call.args.keyHash));
  }
}

@QueryHandler(DescribeLogin)
class DescribeLoginHandler extends LoginHandler {
  execute(call: DescribeLogin): Promise<Result<'describe_login'>> {
    return this.guessing(call, ({ directory }) => describeLogin(directory, hashOfCode(call.args.userCode)));
  }
}

@CommandHandler(ApproveLogin)
class ApproveLoginHandler extends LoginHandler {
  execute(call: ApproveLogin): Promise<Result<'approve_login'>> {
    return this.guessing(call, (context) => approveLogin(context, hashOfCode(call.args.userCode), call.args.deny));
  }
}

@CommandHandler(AcceptInvitation)
class AcceptInvitationHandler extends LoginHandler {
  execute(call: AcceptInvitation): Promise<Result<'accept_invitation'>> {
    const { invitation, userCode } = call.args;
    return this.guessing(call, ({ directory }) =>
      acceptInvitation(directory, sha256(invitation.trim()), hashOfCode(userCode)),
    );
  }
}

export const logins = {
  calls: {
    start_login: StartLogin,
    poll_login: PollLogin,
    describe_login: DescribeLogin,
    approve_login: ApproveLogin,
    accept_invitation: AcceptInvitation,
  },
  providers: [
    Attempts,
    StartLoginHandler,
    PollLoginHandler,
    DescribeLoginHandler,
    ApproveLoginHandler,
    AcceptInvitationHandler,
  ],
} satisfies Capability;
