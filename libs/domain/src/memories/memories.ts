import type { Arguments } from '#contract/operations';
import { memoryLimits } from '#contract/operations/memories';
import { quoted, Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import { actorOf } from '../model/caller.js';
import { normalizePaths } from '../model/paths.js';
import type { FeatureEvent } from '../project/catalogue.js';
import type { DecisionContext } from '../project/context.js';
import { memories, memoryIdAt } from './events.js';

export function remember(context: DecisionContext, args: Arguments<'remember'>): { memoryIn: number } {
  const paths = normalizePaths(args.paths ?? [], 'paths');
  if (args.replaces !== undefined) forgetMemory(context, { id: args.replaces });
  if (memories.of(context.project).length >= memoryLimits.perProject) {
    const cause = `${context.project.prefix} has ${memoryLimits.perProject} memories, which is the limit.`;
    throw Refusal.advising('TOO_LARGE', cause, 'replaceMemory');
  }
  const byPerson = may(context.caller, 'giveFeedback') || undefined;
  return { memoryIn: record(context, { type: 'MemoryAdded', data: { text: args.text, paths, byPerson } }) };
}

export function forgetMemory(context: DecisionContext, args: Arguments<'forget_memory'>): { id: string } {
  const id = args.id.trim().toLowerCase();
  if (!memories.of(context.project).some(({ position }) => memoryIdAt(position) === id)) {
    const cause = `${context.project.prefix} has no memory ${quoted(args.id)}. It may have been replaced or removed.`;
    throw Refusal.advising('NOT_FOUND', cause, 'findMemory');
  }
  record(context, { type: 'MemoryForgotten', data: { id } });
  return { id };
}

function record({ project, caller }: DecisionContext, event: FeatureEvent): number {
  return project.record(`memories-${project.prefix}`, event, actorOf(caller));
}
