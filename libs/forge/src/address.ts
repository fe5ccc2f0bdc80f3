import { ForgeFault } from './port.js';
import type { ForgeConnection } from './port.js';

/** The root of the forge's REST API, from the address that a person gave. */
export function apiRoot({ kind, url }: Pick<ForgeConnection, 'kind' | 'url'>): string {
  if (url === undefined) {
    if (kind === 'github') return 'https://api.github.com';
    throw new ForgeFault('invalid', 'Gitea has no default address. Give its URL, such as https://git.example.com.');
  }
  const address = URL.canParse(url.trim()) ? new URL(url.trim()) : null;
  if (!address || !['http:', 'https:'].includes(address.protocol))
    throw new ForgeFault('invalid', "The forge's address must be a URL that starts with https:// or http://.");
  if (address.username || address.password)
    throw new ForgeFault('invalid', "The forge's address must hold no user or password. Give the token apart from it.");

  const base = address.origin + address.pathname.replace(/\/+$/, '');
  if (kind === 'gitea') return base.endsWith('/api/v1') ? base : `${base}/api/v1`;
  // GitHub's own hosts, those for data residency among them, have their API on a host beside them.
  const hosted = /^(?:www\.|api\.)?(github\.com|[^.]+\.ghe\.com)$/.exec(address.hostname);
  if (hosted) return `https://api.${hosted[1]}`;
  // A bare host is an Enterprise Server's. On loopback it is an emulator's or a proxy's, which has the API at its root.
  const isApi = address.pathname !== '/' || /^(api\.|localhost$|127\.[\d.]+$|\[::1\]$)/.test(address.hostname);
  return isApi ? base : `${base}/api/v3`;
}

/** `/repos/OWNER/REPO`. */
export function repositoryPath(repository: string): string {
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository) || repository.split('/').some((part) => /^\.+$/.test(part)))
    throw new ForgeFault('invalid', 'Name the repository as OWNER/REPO, such as acme/shop.');
  return `/repos/${repository}`;
}

/** A name as one segment of a path. A URL would read a segment of dots as a step up. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name))
    throw new ForgeFault('invalid', `The forge's API cannot be asked about the name "${name}".`);
  return encodeURIComponent(name.toWellFormed());
}
