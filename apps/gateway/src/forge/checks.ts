import type { Arguments } from '#contract/operations';
import type { ForgeConnection } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import type { FaultKind, ForgeFault, ForgeRepository } from '#forge/port';
import { asSentence } from './faults.js';
import type { Credential } from './forge-access.js';

// What is checked before a connection is kept. No message repeats an address or a credential, which may be mixed up.

type Connect = Arguments<'connect_forge'>;

export function forgeUrlOf({ kind, slug, url: text }: Connect, earlier: ForgeConnection | undefined): string | null {
  if (text === undefined) {
    if (earlier || kind === 'github') return earlier?.url ?? null;
    throw new Refusal('INVALID', 'Gitea needs its address. Add --url, as in --url https://git.example.com.');
  }
  const url = /^https?:\/\/\S+$/i.test(text.trim()) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw new Refusal('INVALID', 'That address is not a URL. Write it like https://git.example.com.');
  if (url.username || url.password || url.search || url.hash)
    throw new Refusal('INVALID', "A forge's address is shown to members, so give it with no login, query or fragment.");
  // People copy the repository's page or its clone address.
  const address = url.href.replace(/(\.git)?\/*$/, '');
  const isRepository =
    address.length > url.origin.length + slug.length && address.toLowerCase().endsWith(`/${slug.toLowerCase()}`);
  return isRepository ? address.slice(0, -slug.length - 1) : url.href.replace(/\/+$/, '');
}

export function credentialFrom({ kind, appId }: Connect, text: string): Credential {
  const secret = text.trim();
  const isKey = secret.startsWith('-----BEGIN');
  if (appId === undefined) {
    if (/^[!-~]+$/.test(secret)) return { token: secret };
    const next = isKey ? "For a GitHub App's private key, add --app-id." : 'Give the token alone, on one line.';
    throw new Refusal('INVALID', `That credential is not a token. ${next}`);
  }
  if (kind !== 'github') throw new Refusal('INVALID', 'Only GitHub has Apps. Omit --app-id, and give a token.');
  if (!isKey) throw new Refusal('INVALID', "With --app-id, give the App's private key, as its .pem file holds it.");
  return { app: { appId, privateKey: secret.replaceAll('\r\n', '\n') } };
}

const nextSteps: Partial<Record<FaultKind, string>> = {
  forbidden: "Give a token that may read its account, and write the repository's issues and pull requests.",
  gone: 'Check OWNER/REPO and --url, and that the token may see the repository.',
  moved: 'Connect it under its new name.',
  outage: 'Check --url, and that the server on which Dibs runs can reach it.',
  'rate-limit': 'Try again later.',
};

/** Never UNAUTHORIZED or UNAVAILABLE, which a client would take to be about Dibs itself. */
export function refusalAfter({ kind, message }: ForgeFault): Refusal {
  return new Refusal(
    'INVALID',
    [asSentence(message), nextSteps[kind], 'Nothing was changed.'].filter(Boolean).join(' '),
  );
}

export function warningsAbout({ slug, account, url, issues }: ForgeConnection, found: ForgeRepository): string[] {
  const isInTheClear = /^http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])(:|\/|$))/.test(url ?? '');
  return [
    found.archived && `${slug} is archived, so nothing can be written to it.`,
    found.canPush === false && `${account} may not write to ${slug}, so Dibs can close and merge nothing there.`,
    issues && !found.hasIssues && `${slug} has its issues turned off. Turn them on, or connect with --no-issues.`,
    isInTheClear && `${url} is not encrypted, so anyone on the way can read the token. Prefer https.`,
  ].filter((warning) => warning !== false);
}
