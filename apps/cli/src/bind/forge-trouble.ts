import type { DibsClient } from '#contract/client';

/** What keeps pull requests from opening for the client's repository, if an owner has to mend it. */
export async function forgeTrouble(client: DibsClient): Promise<string | undefined> {
  const { connections } = await client.call('forge_status', {});
  const named = (name: string | null): (typeof connections)[number] | undefined =>
    connections.find(({ repository }) => repository === name);
  const own = named(client.options.repository ?? null) ?? named(null);
  if (!own) return 'No pull request opens until an owner runs `dibs forge connect github|gitea OWNER/REPO`.';
  return own.state === 'failing' ? `Pull requests wait for ${own.slug}. ${own.problem}` : undefined;
}
