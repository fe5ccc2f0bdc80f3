import type { DibsClient } from '#contract/client';
import type { Result } from '#contract/operations';
import type { QueuedLanding } from '#contract/operations/delivery';

/** Whether done means that the work is in the base. A server of release 0.1.0 has no such setting. */
export async function deliversByLanding(client: DibsClient): Promise<boolean> {
  const { delivery = 'manual' } = (await client.call('get_settings', {})).settings;
  return delivery !== 'manual';
}

export type Queue = Pick<Result<'list_landings'>, 'landings' | 'lander' | 'settings'>;

/** All that awaits landing, in dispatch order. */
export async function readQueue(client: DibsClient, signal?: AbortSignal): Promise<Queue> {
  let page = await client.call('list_landings', {}, signal);
  const landings = [...page.landings];
  while (page.nextCursor !== null) {
    page = await client.call('list_landings', { cursor: page.nextCursor }, signal);
    landings.push(...page.landings);
  }
  // The order can change between two pages.
  return { ...page, landings: [...new Map(landings.map((one) => [one.identifier, one])).values()] };
}

export async function landingOf(client: DibsClient, identifier: string): Promise<QueuedLanding | undefined> {
  return (await readQueue(client)).landings.find((landing) => landing.identifier === identifier);
}
