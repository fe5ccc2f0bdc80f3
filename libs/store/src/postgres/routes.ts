import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** One of a URL's servers, and the URLs for the driver with which to try it, in order. */
export interface Route {
  host: string;
  urls: string[];
}

type Options = Map<string, string>;

/** The driver's modes to try for each of psql's. It has no fallback of its own. */
const attemptsByMode: Record<string, string[]> = {
  disable: ['disable'],
  allow: ['disable', 'require'],
  prefer: ['require', 'disable'],
  require: ['require'],
  'verify-ca': ['verify-ca'],
  'verify-full': ['verify-full'],
  'no-verify': ['prefer'],
};

/** The others go on without a trusted certificate. */
const modesThatCheck = ['require', 'verify-ca', 'verify-full'];

/** Reads several hosts and `sslmode` as psql does, which the driver does not. Options stay percent-encoded. */
export function routesOf(url: string): Route[] {
  const [, start, hosts = '', path, query = ''] = /^(.*?\/\/(?:[^@/?]*@)?)([^/?]*)([^?]*)(?:\?(.*))?$/s.exec(url)!;
  const pairs = query.split('&').filter(Boolean);
  const options: Options = new Map(pairs.map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)!.slice(1) as [string, string]));
  const tlsAttempts = tlsAttemptsOf(options);
  return serversOf(hosts, options).map(({ authority, place }) => ({
    host: place.size > 0 ? [...place.values()].join(':') : authority,
    urls: tlsAttempts.map((attempt) => {
      const all = [...new Map([...attempt, ...place])].map((pair) => pair.join('='));
      return `${start}${authority}${path || '/'}?${all.join('&')}`;
    }),
  }));
}

/** Servers are listed before the path, or in the options `host` and `port`. */
function serversOf(hosts: string, options: Options): { authority: string; place: Options }[] {
  const listOf = (name: string): string[] => options.get(name)?.split(/,|%2c/i) ?? [];
  const authorities = hosts.split(',');
  const ports = listOf('port');
  const named = listOf('host');
  return (named.length > 0 ? named : authorities).map((host, index) => {
    const place: Options = new Map(named.length > 0 ? [['host', host]] : []);
    if (ports.length > 0) place.set('port', ports[index] ?? ports[0]!);
    return { authority: authorities[index] ?? authorities[0]!, place };
  });
}

function tlsAttemptsOf(given: Options): Options[] {
  // The driver's own switches, which psql does not have.
  if (!given.get('sslmode') && (given.has('ssl') || given.has('sslnegotiation'))) return [given];
  const namesFiles = ['sslrootcert', 'sslcert', 'sslkey'].some((name) => given.get(name));
  const asked = given.get('sslmode') || (namesFiles ? 'verify-full' : process.env.PGSSLMODE || 'allow');
  // psql refuses a misspelt mode, but release 0.1.0 took it for the strictest.
  const mode = Object.hasOwn(attemptsByMode, asked) ? asked : 'verify-full';
  const attempt = (sslmode: string, root?: string): Options => {
    const options = new Map([...given, ['uselibpqcompat', 'true'], ['sslmode', sslmode]]);
    if (root) options.set('sslrootcert', root);
    else options.delete('sslrootcert');
    return options;
  };
  if (mode === 'disable') return [attempt(mode)];

  const namedRoot = given.get('sslrootcert');
  const root = namedRoot || (modesThatCheck.includes(mode) ? usualRootCertificate() : undefined);
  // Anyone can get a certificate from the system's authorities, so with those the name must be checked too.
  const bySystem = attempt('verify-full');
  if (root === 'system' || (mode === 'verify-ca' && !root)) return [bySystem];
  const attempts = attemptsByMode[mode]!.map((sslmode) => attempt(sslmode, root));
  // The usual root may be there for another server, and release 0.1.0 did not read it.
  return root && !namedRoot ? [...attempts, bySystem] : attempts;
}

function usualRootCertificate(): string | undefined {
  const path = process.env.PGSSLROOTCERT || join(homedir(), '.postgresql', 'root.crt');
  return path === 'system' || existsSync(path) ? encodeURIComponent(path) : undefined;
}
