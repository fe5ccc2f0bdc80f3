import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { chosenServer, clientFor, serverNamed, urlOf } from '#agent/connection';
import { type ServerName, updateKeystore } from '#agent/home/keystore';
import { Refusal } from '#contract/refusal';
import type { WhoAmI } from '#contract/results';
import { randomKey, sha256 } from '#engine/hashing';
import { type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';

export async function login(named: string | undefined, options: OutputOptions & { server?: string }): Promise<void> {
  const url = named ?? options.server;
  const server = url === undefined ? chosenServer() : serverNamed(url);
  const { member, role, keyId } = (await logIn(server)).me;
  printResult(
    options,
    { url: urlOf(server), member, role, keyId },
    () => `Logged in to ${urlOf(server)} as ${member} (${role}).`,
  );
}

/** The key is made here, and the server learns only its hash until a person has approved it. */
export async function logIn(server: ServerName): Promise<{ key: string; me: WhoAmI }> {
  const key = randomKey();
  const url = urlOf(server);
  const keyless = clientFor(server, '');
  const keyHash = sha256(key);
  if (/^http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])(:|\/|$))/.test(url))
    printWarnings([`${url} is not encrypted, so anyone on the way can read your key. Prefer https.`]);
  const { userCode, verificationPath, intervalSeconds } = await keyless.call('start_login', {
    keyHash,
    machine: hostname(),
  });
  printNotice(`To log in, open ${url}${verificationPath}\nand approve the code ${userCode}. Waiting...`);

  for (;;) {
    await pause(intervalSeconds * 1000);
    const { state } = await keyless.with({ retryMs: 30_000 }).call('poll_login', { keyHash });
    if (state === 'approved') break;
    if (state !== 'pending') {
      const cause = state === 'denied' ? 'The login was denied' : 'The code has expired';
      throw new Refusal('UNAUTHORIZED', `${cause}. Run \`dibs login\` for a new code.`);
    }
  }
  await updateKeystore((keystore) => {
    delete keystore.logins?.[server];
    keystore.logins = { ...keystore.logins, [server]: key };
  });
  return { key, me: await clientFor(server, key).call('whoami', {}) };
}
