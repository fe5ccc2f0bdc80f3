import type { Memory } from '#contract/results';
import { memoryIdAt } from '#domain/memories/events';
import type { TextEvent } from './text-events.js';

export function memoryIn({ position, actor, data }: TextEvent): Memory {
  return { id: memoryIdAt(position), text: data.text!, by: actor.member, byPerson: data.byPerson ?? false };
}
