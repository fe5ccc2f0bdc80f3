import { Controller, Get, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { Authenticator } from '../access/authenticator.js';
import { Dispatcher } from '../calls/dispatcher.js';
import { approvalForm, approvedPage, devicePageHeaders } from './device-page.js';
import { invitationPrefix } from './invitations.js';

/** Where someone who is not signed in to the Dash approves `dibs login`. */
@Controller('device')
export class DeviceController {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly dispatcher: Dispatcher,
  ) {}

  @Get()
  form(@Query('code') code: unknown, @Res() reply: FastifyReply): FastifyReply {
    return reply.headers(devicePageHeaders).send(approvalForm(typeof code === 'string' ? code : ''));
  }

  @Post()
  async submit(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const form = new URLSearchParams((request.body as Buffer | undefined)?.toString());
    const code = form.get('code') ?? '';
    const proof = form.get('proof')?.trim() ?? '';
    reply.headers(devicePageHeaders);
    try {
      reply.status(200).send(approvedPage(await this.approve(code, proof, request)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problem =
        error.code === 'UNAUTHORIZED'
          ? 'That is neither an invitation nor a working key. Check it, or ask an owner.'
          : error.message;
      reply.status(error.httpStatus).send(approvalForm(code, problem));
    }
  }

  /** Resolves to the member whom the device now acts as. */
  private async approve(userCode: string, proof: string, request: FastifyRequest): Promise<string> {
    if (proof.startsWith(invitationPrefix)) {
      const stranger = this.authenticator.strangerContext(request);
      const accepted = await this.dispatcher.dispatch('accept_invitation', { invitation: proof, userCode }, stranger);
      return (accepted as Result<'accept_invitation'>).member.name;
    }
    const context = await this.authenticator.contextFor(proof, request);
    await this.dispatcher.dispatch('approve_login', { userCode }, context);
    return context.caller.member;
  }
}
