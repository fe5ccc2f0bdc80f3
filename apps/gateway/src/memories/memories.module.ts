import { Module } from '@nestjs/common';
import type { MemoryDetail } from '#contract/operations/memories';
import { memories } from '#domain/memories/events';
import { forgetMemory, remember } from '#domain/memories/memories';
import { iso } from '#domain/model/time';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { memoryIn } from '../results/background.js';
import { ofType, type TextEvent } from '../results/text-events.js';

const bindings = [
  bind('remember', Decisions, async (decisions, call) => {
    const answer = await decisions.inProject(call, (context) => remember(context, call.args));
    return { memory: detailIn(await decisions.presenterFor(call).event(answer.memoryIn)) };
  }),
  inProject('forget_memory', forgetMemory),
  bind('list_memories', Decisions, async (decisions, call) => {
    const all = await decisions.inProject(call, ({ project }) => memories.of(project));
    const { event } = decisions.presenterFor(call);
    return { memories: await Promise.all(all.map(async ({ position }) => detailIn(await event(position)))) };
  }),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class MemoriesModule {
  static readonly bindings = bindings;
}

function detailIn(read: TextEvent): MemoryDetail {
  const event = ofType('MemoryAdded', read);
  return { ...memoryIn(event), paths: event.data.paths, at: iso(event.at) };
}
