import { Injectable } from '@nestjs/common';
import { defaultNoticeKinds } from '#contract/notifications';
import type { Result } from '#contract/operations';
import type { ChannelInfo, ChannelStatus } from '#contract/operations/notifications';
import { Refusal } from '#contract/refusal';
import { iso } from '#domain/model/time';
import { addChannel, removeChannel, requireChannel } from '#domain/notifications/channels';
import { channels } from '#domain/notifications/events';
import { sha256 } from '#engine/hashing';
import { SecretLocked, Secrets } from '#engine/secrets';
import type { Call } from '../calls/call.js';
import { afterCommit, Decisions } from '../calls/decisions.js';
import { checkedIpsOf, hintOf, parseAddress } from './address.js';
import type { Address } from './formats.js';
import { missingAddress, nameOf, Notifier } from './notifier.js';

/**
 * The operations on channels. A channel is in the log for longer than its address is among the secrets, so a crash
 * between the two writes leaves a channel that shows as off, and never a secret that nobody can see or erase.
 */
@Injectable()
export class Channels {
  constructor(
    private readonly decisions: Decisions,
    private readonly secrets: Secrets,
    private readonly notifier: Notifier,
  ) {}

  async add(call: Call<'add_channel'>): Promise<Result<'add_channel'>> {
    const { url, format } = parseAddress(call.args.url, call.args.format);
    const warnings: string[] = [];
    await checkedIpsOf(url).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      warnings.push("The server cannot resolve that address's name at present. Check it with `dibs notify test`.");
    });

    // Both are derived, so that a repeated call gets the same ones although its receipt holds no secret.
    const id = `ch-${sha256(call.secrets.derive('channel', 0) + url.href).slice(0, 8)}`;
    const signingKey = Buffer.from(call.secrets.derive(`signing ${id}`, 0), 'base64url');
    const signingSecret = format === 'webhook' ? `whsec_${signingKey.toString('base64')}` : null;
    const { channel, position } = await this.decisions.inProject(call, (context) =>
      addChannel(context, { id, format, kinds: call.args.kinds ?? defaultNoticeKinds }),
    );

    const { state: project } = (await this.decisions.queueOf(call)).loop;
    // A repeat of the call must not bring back the address of a channel that was removed since.
    if (channels.of(project).some((one) => one.id === id))
      await this.connect(project.prefix, id, { url: url.href, signingSecret }, position).catch(afterCommit);
    for (const other of channels.of(project).filter((one) => one.id !== id)) {
      const address = await this.addressOf(nameOf(project.prefix, other.id)).catch(afterCommit);
      if (!(address instanceof SecretLocked) && address?.url === url.href)
        warnings.push(`${other.id} has this address too. To end that one, run \`dibs notify remove ${other.id}\`.`);
    }
    if (project.settings.dashUrl === null) {
      warnings.push(
        `Links will lead to ${this.notifier.dashUrlOf(project)}. If people reach the Dash at another address, run ` +
          `\`dibs project set ${project.prefix} dashUrl=URL\`.`,
      );
    }
    return { channel, secret: signingSecret, warnings };
  }

  async list(call: Call<'list_channels'>): Promise<Result<'list_channels'>> {
    const all = await this.decisions.inProject(call, ({ project }) => channels.of(project));
    return { channels: await Promise.all(all.map((channel) => this.statusOf(call.context.project!, channel))) };
  }

  async test(call: Call<'test_channels'>): Promise<Result<'test_channels'>> {
    const { id } = call.args;
    const chosen = await this.decisions.inProject(call, ({ project }) =>
      id === undefined ? channels.of(project) : [requireChannel(project, id)],
    );
    if (chosen.length === 0)
      throw new Refusal('NOT_FOUND', `${call.context.project} has no channel. Add one with \`dibs notify add URL\`.`);
    const { loop } = await this.decisions.queueOf(call);
    const tests = chosen.map(async (channel) => {
      const error = await this.notifier.test(loop.state, channel);
      return { id: channel.id, delivered: !error, problem: error?.message ?? null };
    });
    return { tests: await Promise.all(tests) };
  }

  async remove(call: Call<'remove_channel'>): Promise<Result<'remove_channel'>> {
    const name = nameOf(call.context.project!, call.args.id);
    await this.notifier.reactors.withdraw(name);
    await this.secrets.erase(name);
    return this.decisions.inProject(call, (context) => removeChannel(context, call.args.id));
  }

  private async connect(prefix: string, id: string, address: Address, position: number): Promise<void> {
    await this.secrets.write(nameOf(prefix, id), address);
    await this.notifier.reactors.enroll(prefix, nameOf(prefix, id), position);
  }

  private addressOf(name: string): Promise<Address | SecretLocked | undefined> {
    return this.secrets.read<Address>(name).catch((error: unknown) => {
      if (error instanceof SecretLocked) return error;
      throw error;
    });
  }

  private async statusOf(prefix: string, channel: ChannelInfo): Promise<ChannelStatus> {
    const name = nameOf(prefix, channel.id);
    const off = (problem: string): ChannelStatus => ({
      ...channel,
      hint: null,
      state: 'off',
      problem,
      failingSince: null,
    });
    const address = await this.addressOf(name);
    if (address instanceof SecretLocked) return off(address.message);
    const cursor = await this.notifier.reactors.cursorOf(name);
    if (!address || !cursor) return off(missingAddress);

    const hint = hintOf(new URL(address.url));
    const { failure } = cursor;
    if (!failure) return { ...channel, hint, state: 'ok', problem: null, failingSince: null };
    const state = failure.retryAt === null ? 'off' : 'failing';
    return { ...channel, hint, state, problem: failure.reason, failingSince: iso(failure.since) };
  }
}
