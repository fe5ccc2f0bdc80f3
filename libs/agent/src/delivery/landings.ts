import type { DibsClient } from '#contract/client';
import type { Result } from '#contract/operations';
import type { QueuedLanding } from '#contract/operations/delivery';

/** Whether done means that the work is in the base. A server of release 0.1.0 has no such setting. */
export async function deliversByLanding(client: DibsClient): Promise<boolean> {
  const { delivery = 'manual' } = (await client.call('get_settings', {})).settings;
  return delivery !== 'manual';
}

/** The merge queue, with all of its pages. */
export async function mergeQueue(client: DibsClient): Promise<Result<'list_landings'>> {
  let page = await client.call('list_landings', {});
  const landings = [...page.landings];
  while (page.nextCursor !== null) {
    page = await client.call('list_landings', { cursor: page.nextCursor });
    landings.push(...page.landings);
  }
  return { ...page, landings };
}

export async function landingOf(client: DibsClient, identifier: string): Promise<QueuedLanding | undefined> {
  return (await mergeQueue(client)).landings.find((landing) => landing.identifier === identifier);
}
