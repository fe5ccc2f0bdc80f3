import { Inject, Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { hasRows, parseArguments, parseRowByRow } from '#contract/arguments';
import { type Arguments, type OperationName, operations } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { projectFor, requireAccess } from '#domain/directory/access';
import { unreadCount } from '#domain/messages/messages';
import { Engine } from '#engine/engine';
import { Pace } from '#engine/pauses';
import { SqlViews } from '#views/sql-views';
import { RateLimiter } from '../access/rate-limiter.js';
import { GatewayOptions } from '../options.js';
import { secretWarning, textsToCheck } from '../pasted-secrets/warning.js';
import { type Binding, type Bindings, bindingsToken } from './binding.js';
import type { CallContext } from './call.js';
import { refusalOf } from './failures.js';

/** Where MCP and the HTTP API meet: checks a call against the operations table, and puts it on a bus. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly engine: Engine,
    private readonly views: SqlViews,
    private readonly rateLimiter: RateLimiter,
    private readonly options: GatewayOptions,
    @Inject(bindingsToken) private readonly bindings: Bindings,
  ) {}

  /** Rejects only with a Refusal. */
  async dispatch(name: OperationName, sent: unknown, context: CallContext): Promise<object> {
    const { logger } = this.options;
    const facts = { operation: name, keyId: context.caller.keyId };
    let endUse: (() => void) | undefined;
    try {
      const admitted = { ...context, project: await this.admit(name, context) };
      if (admitted.project !== undefined) endUse = this.engine.projects.use(admitted.project);
      const binding: Binding = this.bindings[name];
      const args = await this.argumentsOf(name, sent);
      const message = binding.messageOf(args, admitted);
      const result = await (operations[name].writes
        ? this.commands.execute<object, object>(message)
        : this.views.reading(() => this.queries.execute<object, object>(message)));
      logger.debug(facts, 'call answered');
      return await this.withUnreadCount(admitted, await this.withSecretWarning(name, args, result));
    } catch (error) {
      const refusal = refusalOf(error, logger);
      logger.debug({ ...facts, code: refusal.code }, 'call refused');
      throw refusal;
    } finally {
      endUse?.();
    }
  }

  /** Resolves to the project that the call is about. */
  private async admit(name: OperationName, context: CallContext): Promise<string | undefined> {
    const operation = operations[name];
    await this.rateLimiter.take(context.caller.keyId);
    requireAccess(context.caller, operation.access, name);
    const project = operation.project === 'none' ? undefined : await this.projectOf(context);
    if (project === undefined && operation.project === 'required') {
      throw new Refusal(
        'INVALID',
        'A person key opens every project. Name one in the Dibs-Project header, or with --project.',
      );
    }
    return project;
  }

  private async argumentsOf(name: OperationName, sent: unknown): Promise<Arguments<OperationName>> {
    const args = hasRows(name) ? await new Pace().take(parseRowByRow(name, sent)) : parseArguments(name, sent);
    // A member whom another gateway added a moment ago must be known here.
    if (operations[name].memberArguments.some((argument) => argument in args)) await this.engine.currentDirectory(true);
    return args;
  }

  private async projectOf({ caller, project: named }: CallContext): Promise<string | undefined> {
    const { engine } = this;
    const isKnown = named === undefined || engine.directory.state.projects.has(named);
    const directory = isKnown ? engine.directory.state : await engine.currentDirectory(true);
    return projectFor(directory, directory.keys.get(caller.keyId)!.project, named);
  }

  private async withSecretWarning(name: OperationName, args: object, result: { warnings?: string[] }): Promise<object> {
    // A job's live output is never stored.
    const texts = operations[name].writes && name !== 'report_job' ? textsToCheck(args) : [];
    if (texts.length === 0) return result;
    // The write is committed by now, so a failure here must not refuse it.
    const warning = await secretWarning(texts).catch((err: unknown) =>
      this.options.logger.error({ err }, 'the check for secrets failed'),
    );
    return warning ? { ...result, warnings: [warning, ...(result.warnings ?? [])] } : result;
  }

  private async withUnreadCount(context: CallContext, result: object): Promise<object> {
    if (context.project === undefined) return result;
    const { loop } = await this.engine.queue(context.project);
    // A repeat gets the first answer, so later messages wait for the next call.
    const unreadMessages = unreadCount({ project: loop.state, caller: context.caller }, context.repeatOf);
    return unreadMessages === 0 ? result : { ...result, unreadMessages };
  }
}
