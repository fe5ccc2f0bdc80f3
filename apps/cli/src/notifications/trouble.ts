import type { DibsClient } from '#contract/client';
import type { ChannelStatus } from '#contract/operations/notifications';
import { Refusal } from '#contract/refusal';

export function troubleInWords({ id, state, hint, problem, failingSince }: ChannelStatus): string {
  if (hint === null) return `${id} is off. ${problem}.`;
  return state === 'off'
    ? `${id} is off. ${problem}. Remove it, or switch it on again with \`dibs notify test ${id}\`.`
    : `${id} has failed since ${failingSince}. ${problem}. It is tried again, and at once by \`dibs notify test ${id}\`.`;
}

/** For `dibs doctor`: one check for each project that has channels. Only an owner gets any. */
export async function checkChannels(
  client: DibsClient,
  boundProject: string | undefined,
): Promise<{ name: string; ok: boolean; message: string }[]> {
  const prefixes = boundProject
    ? [boundProject]
    : (await client.call('list_projects', {}).catch(notForUs))?.projects.map(({ prefix }) => prefix);
  const checks = [];
  for (const project of prefixes ?? []) {
    const channels = (await client.with({ project }).call('list_channels', {}).catch(notForUs))?.channels ?? [];
    if (channels.length === 0) continue;
    const troubles = channels.filter(({ state }) => state !== 'ok').map(troubleInWords);
    const message =
      troubles.length > 0 ? `In ${project}, ${troubles.join(' ')}` : `No channel of ${project} is failing.`;
    checks.push({ name: 'notifications', ok: troubles.length === 0, message });
  }
  return checks;
}

/** The key is not an owner's, or the server is of a release without notifications. */
function notForUs(error: unknown): undefined {
  if (error instanceof Refusal && (error.code === 'FORBIDDEN' || error.code === 'NOT_FOUND')) return undefined;
  throw error;
}
