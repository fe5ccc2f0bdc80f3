import { Dependencies, type Type } from '@nestjs/common';
import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import { type Arguments, type OperationName, operations, type Result } from '#contract/operations';
import type { DirectoryContext } from '#domain/directory/administration';
import type { Steps } from '#domain/model/steps';
import type { DecisionContext } from '#domain/project/context';
import { Call, type CallContext } from './call.js';
import { Decisions } from './decisions.js';

/** Joins a row of the table of operations to the command or query that goes on the bus, and to its handler. */
export interface Binding<Name extends OperationName = OperationName> {
  operation: Name;
  handler: Type;
  messageOf(args: Arguments<Name>, context: CallContext): object;
}

export type Bindings = { [Name in OperationName]: Binding<Name> };

/** They are injected, because a feature's controller may itself need the dispatcher. */
export const bindingsToken = Symbol('Bindings');

/** Makes a row's command or query, whose fields are the row's arguments, and a handler that asks one service. */
export function bind<Name extends OperationName, Service>(
  operation: Name,
  service: Type<Service>,
  answer: (service: Service, call: Call<NoInfer<Name>>) => Promise<Result<NoInfer<Name>>>,
): Binding<Name> {
  // A bus tells messages apart by their class.
  class Message extends Call<Name> {}

  @Dependencies(service)
  class Handler {
    constructor(private readonly service: Service) {}

    execute(call: Message): Promise<Result<Name>> {
      return answer(this.service, call);
    }
  }

  (operations[operation].writes ? CommandHandler : QueryHandler)(Message)(Handler);
  return { operation, handler: Handler, messageOf: (args, context) => new Message(operation, args, context) };
}

/** For a row whose whole answer is one decision about a project. */
export function inProject<Name extends OperationName>(
  operation: Name,
  decide: (
    context: DecisionContext,
    args: Arguments<NoInfer<Name>>,
  ) => Result<NoInfer<Name>> | Steps<Result<NoInfer<Name>>>,
): Binding<Name> {
  return bind(operation, Decisions, (decisions, call) =>
    decisions.inProject<Result<Name>>(call, (context) => decide(context, call.args)),
  );
}

/** For a row whose whole answer is one decision about members, keys and projects. */
export function inDirectory<Name extends OperationName>(
  operation: Name,
  decide: (context: DirectoryContext, args: Arguments<NoInfer<Name>>) => Result<NoInfer<Name>>,
): Binding<Name> {
  return bind(operation, Decisions, (decisions, call) =>
    decisions.inDirectory(call, (context) => decide(context, call.args)),
  );
}

/** For a row whose command and handler are written out. */
export function command<Name extends OperationName, Message extends object>(
  operation: Name,
  handler: Type<{ execute(command: Message): Promise<Result<NoInfer<Name>>> }>,
  commandOf: (call: Call<NoInfer<Name>>) => Message,
): Binding<Name> {
  return { operation, handler, messageOf: (args, context) => commandOf(new Call(operation, args, context)) };
}

export function handlersOf(bindings: readonly { handler: Type }[]): Type[] {
  return bindings.map(({ handler }) => handler);
}

export function byOperation<Bound extends { operation: OperationName }>(
  bindings: Bound[],
): { [One in Bound as One['operation']]: One } {
  return Object.fromEntries(bindings.map((binding) => [binding.operation, binding])) as never;
}
