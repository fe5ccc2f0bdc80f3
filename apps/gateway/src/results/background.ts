import type { Ancestor, Background, Child, Cuttable, Memory } from '#contract/results';
import type { BackgroundRef } from '#domain/claims/background';
import { memoryIdAt } from '#domain/memories/events';
import type { TextRef } from '#domain/model/issue';
import { textIn } from '#domain/project/catalogue';
import { type Fitter, focus } from './fit.js';
import { restOf } from './rest.js';
import { type EventOfType, ofType, type TextEvent } from './text-events.js';

export const backgroundLists = ['ancestors', 'children', 'memories'] as const;

type TextReader = Fitter & { event(position: number): Promise<TextEvent> };

// An issue's own texts weigh 1. That all children are named matters more than that their notes are whole.
const textWeights = { ancestor: 1 / 2, child: 1 / 8 };
const listWeights = { ancestors: 2, children: 1, memories: 1 / 2 };

/** Reads the texts. `allowBackground` must follow, once the lists are in their result. */
export async function readBackground(reader: TextReader, ref: BackgroundRef): Promise<Background> {
  const [ancestors, children, memories] = await Promise.all([
    Promise.all(
      ref.ancestors.items.map(async ({ body, ...facts }) => {
        const { text, by } = await authored(reader, body, 'body');
        const ancestor: Ancestor = { ...facts, body: text ?? '', by };
        reader.allow(ancestor, 'body', restOf(facts.identifier, 'body'), { weight: textWeights.ancestor });
        return ancestor;
      }),
    ),
    Promise.all(
      ref.children.items.map(async ({ note, ...facts }) => {
        const { text, by } = await authored(reader, note, 'note');
        const child: Child = { ...facts, note: text, by };
        reader.allow(child, 'note', restOf(facts.identifier, `note@${note?.position}`), { weight: textWeights.child });
        return child;
      }),
    ),
    Promise.all(
      ref.memories.items.map(async ({ position }) => memoryIn(ofType('MemoryAdded', await reader.event(position)))),
    ),
  ]);
  return { ancestors, children, memories };
}

/** `asked` is the part that the caller is paging through, if any. */
export function allowBackground(
  fitter: Fitter,
  result: Background & Cuttable & { issue: { identifier: string } },
  ref: BackgroundRef,
  asked?: string,
): void {
  for (const list of backgroundLists) {
    fitter.allow(result, list, restOf(result.issue.identifier, list, ref[list].start), {
      weight: list === asked ? focus : listWeights[list],
      isPartial: ref[list].hasMore,
    });
  }
}

export function memoryIn({ position, actor, data }: EventOfType<'MemoryAdded'>): Memory {
  return { id: memoryIdAt(position), text: data.text, by: actor.member, byPerson: data.byPerson ?? false };
}

async function authored(
  reader: TextReader,
  ref: TextRef | null,
  field: string,
): Promise<{ text: string | null; by: string | null }> {
  if (!ref) return { text: null, by: null };
  const event = await reader.event(ref.position);
  return { text: textIn(event, field)!, by: event.actor.member };
}
