import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { ForgeConnection } from '#contract/operations/forge';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { findCredential } from './credential.js';
import { optionsInWords } from './words.js';

type Options = OutputOptions & ProjectOptions;

interface ConnectOptions extends Options {
  url?: string;
  label?: string | false;
  publish?: boolean;
  issues?: boolean;
  repository?: string;
  appId?: string;
  moved?: boolean;
}

export async function connectForge(
  kind: ForgeConnection['kind'],
  named: string,
  options: ConnectOptions,
): Promise<void> {
  const { url, publish, issues, repository, appId, moved } = options;
  const label = options.label || undefined;
  const noLabel = options.label === false || undefined;
  const slug = named.trim().replace(/(\.git)?\/?$/, '');
  const client = await connectToProject(options);
  const { connections } = await client.call('forge_status', {});
  const isConnected = connections.some((one) => one.slug.toLowerCase() === slug.toLowerCase());
  const changesOptions = [options.label, publish, issues].some((option) => option !== undefined);
  const found = await findCredential(kind, (isConnected && changesOptions) || (moved === true && url === undefined));

  const credential = found?.credential;
  const sent = { kind, slug, url, credential, appId, repository, issues, label, noLabel, publish, moved };
  const result = await client.call('connect_forge', sent);
  const { connection, renewed } = result;
  const token = found ? `the credential from ${found.source}` : 'the credential that it had';
  printResult(options, result, () =>
    [
      `${renewed ? 'Renewed the connection to' : 'Connected to'} ${connection.webUrl} as ${connection.account}, with ${token}.`,
      optionsInWords(connection),
    ].join('\n'),
  );
  if (!options.json) printNotice('A round has begun. `dibs sync` waits for one, and `dibs forge status` shows faults.');
}

export async function disconnectForge(slug: string | undefined, options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('disconnect_forge', { slug });
  printResult(
    options,
    result,
    () => `Disconnected ${result.connection.slug}, and erased its credential. Issues stay as they are, on both sides.`,
  );
}
