import { DibsClient } from '#contract/client';
import { quoted, Refusal } from '#contract/refusal';
import type { CallSource } from '#contract/repositories';
import type { WhoAmI } from '#contract/results';
import { parseIdentifier } from '#contract/vocabulary';
import { currentFolder, findBinding } from './home/bindings.js';
import { type Binding, keystorePath, localServerName, readKeystore, type ServerName } from './home/keystore.js';
import { findLocalServer, hiddenServerUrl } from './home/local-server.js';

export interface ProjectOptions {
  project?: string;
}

export function serverNamed(url: string): ServerName {
  const parsed = /^https?:\/\//i.test(url.trim()) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed)
    throw new Refusal('INVALID', `${quoted(url)} is not a server's URL. Write it like http://127.0.0.1:7437.`);
  const plain = parsed.origin + parsed.pathname.replace(/\/+$/, '');
  return plain === findLocalServer()?.url ? localServerName : plain;
}

/** DIBS_URL, else the repository's server, else the local one, unless this machine has only ever logged in elsewhere. */
export function chosenServer(folder = currentFolder()): ServerName {
  if (process.env.DIBS_URL) return serverNamed(process.env.DIBS_URL);
  const bound = findBinding(folder)?.server;
  if (bound !== undefined) return bound;
  const { localOwnerKey, logins = {} } = readKeystore();
  const latestLogin = localOwnerKey === undefined && !findLocalServer() ? Object.keys(logins).at(-1) : undefined;
  return latestLogin ?? localServerName;
}

export function urlOf(server: ServerName): string {
  const url = server === localServerName ? findLocalServer()?.url : server;
  if (url !== undefined) return url;
  const hidden = hiddenServerUrl();
  if (hidden) {
    const next =
      "An agent should use Dibs's MCP tools, which run outside it. Otherwise run this outside, or set DIBS_URL and DIBS_KEY";
    throw new Refusal(
      'UNAVAILABLE',
      `This command runs in a sandbox, which hides the Dibs server at ${hidden}. ${next}.`,
    );
  }
  throw new Refusal(
    'UNAVAILABLE',
    'No Dibs server is running here. Start one with `dibs start` or `dibs serve`, or set DIBS_URL and DIBS_KEY.',
  );
}

/** The repository's binding, unless it is to another server. */
export function bindingTo(server: ServerName, folder = currentFolder()): Binding | undefined {
  const binding = findBinding(folder);
  return binding?.server === server ? binding : undefined;
}

/** What calls from `folder` say of their repository. A binding speaks only for its own project. */
export function sourceOf(server: ServerName, project: string, folder = currentFolder()): CallSource {
  const binding = bindingTo(server, folder);
  const own = binding?.project === project ? binding : undefined;
  return { repository: process.env.DIBS_REPOSITORY?.trim() || own?.repository, rootCommit: own?.rootCommit };
}

/** DIBS_KEY, unless DIBS_URL says that it belongs to another server. */
function namedKey(server: ServerName): string | undefined {
  const { DIBS_URL: url, DIBS_KEY: key } = process.env;
  return (url && serverNamed(url) !== server ? undefined : key?.trim()) || undefined;
}

/** A stored key goes only to the server that it was made for. */
export function personKey(server: ServerName): string | undefined {
  const { logins, localOwnerKey } = readKeystore();
  return namedKey(server) ?? logins?.[server] ?? (server === localServerName ? localOwnerKey : undefined);
}

export function clientFor(server: ServerName, key: string): DibsClient {
  return new DibsClient({ url: urlOf(server), key, locate: async () => urlOf(server) });
}

/** Undefined where the server does not accept the key. */
export async function whoHas(server: ServerName, key: string): Promise<WhoAmI | undefined> {
  try {
    return await clientFor(server, key).call('whoami', {});
  } catch (error) {
    if (error instanceof Refusal && error.code === 'UNAUTHORIZED') return undefined;
    throw error;
  }
}

/** A client for the person at the keyboard. Where nobody has logged in, it has the repository's agent key. */
export function connect(): DibsClient {
  const server = chosenServer();
  const url = urlOf(server);
  const key = personKey(server) ?? bindingTo(server)?.key;
  if (key !== undefined) return clientFor(server, key);
  throw new Refusal(
    'UNAUTHORIZED',
    server === localServerName
      ? `${keystorePath()} has no owner key. Restart the server with \`dibs serve --recover-owner\`.`
      : `No key is known for ${url}. Set DIBS_KEY too, or run \`dibs login\`.`,
  );
}

/** The same, for the named project, or the repository's, or the key's, or the only one that there is. */
export async function connectToProject({ project }: ProjectOptions): Promise<DibsClient> {
  const client = connect();
  const server = chosenServer();
  const inProject = (prefix: string): DibsClient => client.with({ project: prefix, ...sourceOf(server, prefix) });
  if (project !== undefined) return inProject(project.trim().toUpperCase());
  const bound = bindingTo(server)?.project;
  if (bound !== undefined && namedKey(server) === undefined) return inProject(bound);
  const own = (await client.call('whoami', {})).project ?? bound;
  const prefixes = own ? [own] : (await client.call('list_projects', {})).projects.map(({ prefix }) => prefix);
  if (prefixes.length === 1) return inProject(prefixes[0]!);
  const next =
    prefixes.length === 0
      ? 'Run `dibs bind` in a repository, or make one with `dibs project create PREFIX`'
      : `Add --project with one of ${prefixes.join(', ')}, or run \`dibs bind\``;
  throw new Refusal('INVALID', `No project is chosen. ${next}.`);
}

/** An identifier names its project, so it needs no binding. */
export function connectForIssue({ project }: ProjectOptions, identifier?: string): Promise<DibsClient> {
  return connectToProject({ project: project ?? parseIdentifier(identifier ?? '')?.prefix });
}

/** The key of an agent in `folder`: DIBS_KEY, or the repository's. Never a stored person key, which passes every gate. */
export function agentKey(server: ServerName, folder: string): string {
  const key = namedKey(server) ?? bindingTo(server, folder)?.key;
  if (key !== undefined) return key;
  throw new Refusal(
    'UNAUTHORIZED',
    findBinding(folder)
      ? `This repository's key is not for ${process.env.DIBS_URL}. Unset DIBS_URL, or set DIBS_KEY too.`
      : `${folder} is not bound to a Dibs project. Run \`dibs bind\` in the repository, or set DIBS_URL and DIBS_KEY.`,
  );
}

/** The gateway's advice on a refused key is about an HTTP header, which nobody here wrote. */
export function withLocalAdvice<Thrown>(error: Thrown, forStoredKey: string): Thrown | Refusal {
  return error instanceof Refusal && error.facts.advice === 'sendKey'
    ? new Refusal(
        'UNAUTHORIZED',
        `${String(error.facts.cause)} ${process.env.DIBS_KEY ? 'Check DIBS_KEY' : forStoredKey}.`,
      )
    : error;
}
