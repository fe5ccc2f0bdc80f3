import { statSync } from 'node:fs';
import { agentKey, chosenServer, personKey, urlOf } from '#agent/connection';
import { currentFolder, findBinding } from '#agent/home/bindings';
import { keystorePath, localServerName, readKeystore, type ServerName } from '#agent/home/keystore';
import { Refusal } from '#contract/refusal';
import { wiringPartsOf } from '#workspace/clients/parts';
import { entryAt } from '#workspace/files';
import { findBase } from '#workspace/repository/base';
import { findRepository, requireRepository } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { exitCodes, type OutputOptions, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { installedLaunch, wiredRoot } from './launch.js';
import { whoHas } from './login.js';

interface Check {
  name: string;
  ok: boolean;
  /** What was found and, where it is wrong, how to mend it. */
  message: string;
}

export async function doctor(options: OutputOptions): Promise<void> {
  const folder = currentFolder();
  const checks: Check[] = [];
  const check = async (name: string, look: () => Promise<string>): Promise<boolean> => {
    const found = await look().then(
      (message) => ({ ok: true, message }),
      (error: Error) => ({ ok: false, message: error.message }),
    );
    checks.push({ name, ...found });
    return found.ok;
  };

  await check('git', async () => `Worktrees start from ${(await findBase(await requireRepository(folder))).name}.`);
  await check('keystore', checkKeystore);
  if (await check('server', () => checkServer(chosenServer()))) {
    const server = chosenServer();
    if (personKey(server) !== undefined) await check('your key', () => checkPersonKey(server));
    await check('agent key', () => checkAgentKey(server, folder));
  }
  checks.push(...(await checkWiring(folder).catch(() => [])));

  const ok = checks.every((one) => one.ok);
  const rows = checks.map((one) => [one.name, one.ok ? 'ok' : 'FAILED', one.message]);
  printResult(options, { ok, checks }, () => table(['CHECK', 'STATE', 'DETAIL'], rows));
  if (!ok) process.exitCode = exitCodes.failed;
}

async function checkKeystore(): Promise<string> {
  const path = keystorePath();
  readKeystore();
  if (!entryAt(path)) return `${path} is not made yet.`;
  if (process.platform === 'win32' || (statSync(path).mode & 0o077) === 0) return `${path} is yours alone.`;
  throw new Refusal('INVALID', `Others can read your keys. Run ${shellWords(['chmod', '600', path])}`);
}

async function checkServer(server: ServerName): Promise<string> {
  // Being refused for having no key is an answer too.
  await whoHas(server, '');
  return `${urlOf(server)} answers.`;
}

async function checkPersonKey(server: ServerName): Promise<string> {
  const me = await whoHas(server, personKey(server)!);
  if (me) return `You are ${me.member} (${me.role}).`;
  const stored = server === localServerName ? 'Run `dibs stop`, then `dibs serve --recover-owner`' : 'Run `dibs login`';
  throw new Refusal('UNAUTHORIZED', `It is revoked or unknown. ${process.env.DIBS_KEY ? 'Check DIBS_KEY' : stored}.`);
}

async function checkAgentKey(server: ServerName, folder: string): Promise<string> {
  const me = await whoHas(server, agentKey(server, folder));
  if (me) return `${me.keyId} opens ${me.project ?? 'every project'}.`;
  throw new Refusal(
    'UNAUTHORIZED',
    `It is revoked or unknown. ${process.env.DIBS_KEY ? 'Check DIBS_KEY' : 'Run `dibs bind` for a new one'}.`,
  );
}

async function checkWiring(folder: string): Promise<Check[]> {
  const repository = await findRepository(folder);
  if (!repository) return [];
  const [root, launch] = [wiredRoot(repository), installedLaunch()];
  return (findBinding(folder)?.clients ?? []).flatMap(wiringPartsOf).map(({ title, check }) => {
    const { state, message } = check(root, launch);
    return { name: title, ok: state === 'ok', message };
  });
}
