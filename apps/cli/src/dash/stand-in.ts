import { setTimeout as delay } from 'node:timers/promises';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { Stage } from './scripted-agent.js';

const patienceSteps = 10;

/**
 * Settles what the viewer leaves in the Inbox, under a name of its own, so that the story ends without them too.
 * It leaves once they have settled something, so that it accepts no review while they are reading it.
 */
export async function standIn(viewer: DibsClient, own: DibsClient, stage: Stage): Promise<void> {
  const { stories, stepMs, signal, say } = stage;
  const seenAt = new Map<string, number>();
  for (let step = 0; ; step++) {
    await delay(stepMs, undefined, { signal });
    const { questions, reviews: allReviews } = await viewer.call('inbox', {}, signal);
    // The others are in the Inbox only until an agent takes them.
    const reviews = allReviews.filter(({ identifier }) => stories.get(identifier)?.isReviewedByViewer);
    const waiting = [...questions, ...reviews].map(({ identifier }) => identifier);
    if ([...seenAt.keys()].some((identifier) => !waiting.includes(identifier)))
      return say('You are here, so the stand-in leaves the rest of the Inbox to you.');
    for (const identifier of waiting) if (!seenAt.has(identifier)) seenAt.set(identifier, step);
    const isDue = ({ identifier }: { identifier: string }): boolean => step >= seenAt.get(identifier)! + patienceSteps;
    try {
      for (const { identifier, options } of questions.filter(isDue)) {
        await own.call('answer_question', { identifier, answer: options[0]! });
        seenAt.delete(identifier);
        say(`${identifier} got no answer from you, so a stand-in chose "${options[0]}".`);
      }
      for (const { identifier } of reviews.filter(isDue)) {
        await own.call('save_issue', { identifier, status: 'done', note: 'Accepted for the viewer of the demo.' });
        seenAt.delete(identifier);
        say(`${identifier} got no review from you, so a stand-in accepted it.`);
      }
    } catch (error) {
      // The viewer was quicker.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
