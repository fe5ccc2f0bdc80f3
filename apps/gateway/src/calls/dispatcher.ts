import { Inject, Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { parseArguments } from '#contract/arguments';
import { type OperationName, operations } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { projectFor, requireAccess } from '#domain/directory/access';
import { unreadCount } from '#domain/messages/messages';
import { RateLimiter } from '../access/rate-limiter.js';
import { GatewayOptions } from '../options.js';
import { type Call, type CallContext, type CallTypes, callTypesToken } from './call.js';
import { Decisions } from './decisions.js';
import { refusalOf } from './failures.js';

/** Where MCP and the HTTP API meet: checks a call against the operations table, and puts it on a bus. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly decisions: Decisions,
    private readonly rateLimiter: RateLimiter,
    private readonly options: GatewayOptions,
    @Inject(callTypesToken) private readonly callTypes: CallTypes,
  ) {}

  /** Rejects only with a Refusal. */
  async dispatch(name: OperationName, sent: unknown, context: CallContext): Promise<object> {
    const { logger } = this.options;
    const facts = { operation: name, keyId: context.caller.keyId };
    try {
      const call = await this.admit(name, sent, context);
      const result = await (operations[name].writes
        ? this.commands.execute<Call, object>(call)
        : this.queries.execute<Call, object>(call));
      logger.debug(facts, 'call answered');
      return await this.withUnreadCount(call, result);
    } catch (error) {
      const refusal = refusalOf(error, logger);
      logger.debug({ ...facts, code: refusal.code }, 'call refused');
      throw refusal;
    }
  }

  private async admit(name: OperationName, sent: unknown, context: CallContext): Promise<Call> {
    const operation = operations[name];
    this.rateLimiter.take(context.caller.keyId);
    requireAccess(context.caller, operation.access, name);
    const project = operation.project === 'none' ? undefined : await this.projectOf(context);
    if (project === undefined && operation.project === 'required') {
      throw new Refusal(
        'INVALID',
        'A person key opens every project. Name one in the Dibs-Project header, or with --project.',
      );
    }
    const args = parseArguments(name, sent);
    // A member whom another gateway added a moment ago must be known here.
    if ('assignee' in args || 'reviewer' in args || 'to' in args || 'handoff' in args)
      await this.decisions.engine.currentDirectory(true);
    return new this.callTypes[name](name, args, { ...context, project });
  }

  private async projectOf({ caller, project: named }: CallContext): Promise<string | undefined> {
    const { engine } = this.decisions;
    const isKnown = named === undefined || engine.directory.state.projects.has(named);
    const directory = isKnown ? engine.directory.state : await engine.currentDirectory(true);
    return projectFor(directory, directory.keys.get(caller.keyId)!.project, named);
  }

  private async withUnreadCount(call: Call, result: object): Promise<object> {
    if (call.context.project === undefined) return result;
    const unreadMessages = unreadCount(this.decisions.contextOf(call, await this.decisions.queueOf(call)));
    return unreadMessages === 0 ? result : { ...result, unreadMessages };
  }
}
