import { projectEventType } from '../model/events.js';
import { FeatureState, none, type TextRef, textRef } from '../model/issue.js';
import { quote } from '../model/words.js';

export interface MemoryRef extends TextRef {
  paths: string[];
}

/** Oldest first. */
export const memories = new FeatureState<MemoryRef[]>('memories', none);

export const memoryIdAt = (position: number): string => `mem-${position}`;

export const memoryEvents = {
  MemoryAdded: projectEventType<{ text: string; paths: string[]; byPerson?: true }>({
    version: 2,
    texts: ['text'],
    words: ({ text }) => `added a memory: ${quote(text)}`,
    evolve(project, { position, data: { text, paths } }) {
      memories.set(project, [...memories.of(project), { ...textRef(position, text), paths }]);
    },
  }),
  MemoryForgotten: projectEventType<{ id: string }>({
    version: 2,
    words: ({ id }) => `removed the memory ${id}`,
    evolve(project, { data: { id } }) {
      const others = memories.of(project).filter(({ position }) => memoryIdAt(position) !== id);
      memories.set(project, others);
    },
  }),
};
