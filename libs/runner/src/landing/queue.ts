import type { DibsClient } from '#contract/client';
import type { Result } from '#contract/operations';

export type Queue = Pick<Result<'list_landings'>, 'landings' | 'settings'>;

/** All that awaits landing, in dispatch order. */
export async function readQueue(client: DibsClient, signal?: AbortSignal): Promise<Queue> {
  const { settings, ...first } = await client.call('list_landings', {}, signal);
  const landings = [...first.landings];
  for (let cursor = first.nextCursor; cursor !== null;) {
    const page = await client.call('list_landings', { cursor }, signal);
    landings.push(...page.landings);
    cursor = page.nextCursor;
  }
  // The order can change between two pages.
  return { settings, landings: [...new Map(landings.map((one) => [one.identifier, one])).values()] };
}
