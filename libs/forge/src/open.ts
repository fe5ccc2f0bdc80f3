import { ForgeFault } from './port.js';
import type { Forge, ForgeConnection, ForgeOptions } from './port.js';

/** Loads the adapter, and sends nothing. */
export async function openForge(connection: ForgeConnection, options: ForgeOptions = {}): Promise<Forge> {
  const { credential } = connection;
  // An HTTP client would quote a malformed token in its error.
  if ('token' in credential && !/^[\x21-\x7e]+$/.test(credential.token))
    throw new ForgeFault(
      'bad-credential',
      'The token is empty, or has spaces or other signs that no token has. Copy it again.',
    );
  if (connection.kind === 'github') {
    const { GitHubForge } = await import('./github/forge.js');
    return new GitHubForge(connection, options);
  }
  if (!('token' in credential)) throw new ForgeFault('invalid', 'Gitea has no Apps. Give it an access token.');
  const { GiteaForge } = await import('./gitea/forge.js');
  return new GiteaForge(connection, credential.token, options);
}
