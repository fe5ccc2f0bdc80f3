import { statSync } from 'node:fs';
import { agentKey, bindingTo, chosenServer, clientFor, personKey, sourceOf, urlOf, whoHas } from '#agent/connection';
import { landerLog } from '#agent/delivery/background-lander';
import { deliveringFrom } from '#agent/delivery/delivering';
import { currentFolder, findBinding } from '#agent/home/bindings';
import { keystorePath, localServerName, readKeystore, type ServerName } from '#agent/home/keystore';
import { Refusal } from '#contract/refusal';
import { wiringPartsOf } from '#workspace/clients/parts';
import { entryAt } from '#workspace/files';
import { fetchRemote, findBase } from '#workspace/repository/base';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import { findRepository, requireRepository } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { checkChannels } from '../notifications/trouble.js';
import { exitCodes, type OutputOptions, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { checkClock } from './clock.js';
import { storedTestCommand } from './delivery.js';
import { forgeTrouble } from './forge-trouble.js';
import { installedLaunch, wiredRoot } from './launch.js';

const readinessPatienceMs = 10_000;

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
    const key = personKey(server);
    const isPerson = key !== undefined && (await check('your key', () => checkPersonKey(server)));
    if (isPerson) checks.push(...(await checkChannels(clientFor(server, key), bindingTo(server, folder)?.project)));
    const binding = (await check('agent key', () => checkAgentKey(server, folder))) && bindingTo(server, folder);
    if (binding) await check('delivery', () => checkDelivery(server, folder, binding.project));
    const reader = isPerson ? key : binding && agentKey(server, folder);
    if (reader)
      await check('clock', () =>
        checkClock(clientFor(server, reader).with({ project: bindingTo(server, folder)?.project })),
      );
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
  const url = urlOf(server);
  // Other answers say nothing: a proxy may not pass this route on.
  const readiness = await fetch(`${url.replace(/\/+$/, '')}/readyz`, {
    method: 'HEAD',
    redirect: 'manual',
    signal: AbortSignal.timeout(readinessPatienceMs),
  }).catch(() => undefined);
  if (readiness?.status !== 503) return `${url} answers.`;
  throw new Refusal('UNAVAILABLE', `${url} answers, but is not ready, so writes or lists fail. Its log has the cause.`);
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

async function checkDelivery(server: ServerName, folder: string, project: string): Promise<string> {
  const client = clientFor(server, agentKey(server, folder)).with({ project });
  const { delivery = 'manual', requireVerify } = (await client.call('get_settings', {})).settings;
  const mend = `Run \`dibs bind --deliver ${delivery === 'pr' ? 'pr' : 'land'}\``;
  if (delivery === 'manual') return `A person merges finished work. ${mend} to have it landed.`;
  const delivering = deliveringFrom(folder);
  const verb = delivery === 'pr' ? 'ship' : 'land';
  if (!delivering) return `Other machines ${verb} finished work. ${mend} to push and ${verb} from this one.`;
  if (!(await whoHas(server, delivering.runnerKey)))
    throw new Refusal('UNAUTHORIZED', `The runner key is revoked or unknown. ${mend} for a new one.`);

  const repository = await requireRepository(folder);
  const offline = await fetchRemote(repository);
  if (offline) throw new Refusal('UNAVAILABLE', `${offline} Finished work waits until that is mended.`);
  const base = await findBase(repository);
  await requireLandingAllowed(repository, base);
  const log = `The lander writes to ${landerLog(repository)}.`;
  if (delivery === 'pr') {
    const trouble = await forgeTrouble(client.with(sourceOf(server, project, folder)));
    if (trouble) throw new Refusal('UNAVAILABLE', trouble);
    return `Work becomes a pull request into ${base.name}, which the forge's checks test. ${log}`;
  }
  const verify = storedTestCommand(repository);
  if (!verify && requireVerify)
    throw new Refusal('VERIFY_REQUIRED', 'This project lands only tested work. Run `dibs bind --verify CMD`.');
  const tested = verify ? `once \`${verify}\` passes` : 'untested';
  return `Work lands on ${base.name}, ${tested}. ${log}`;
}

async function checkWiring(folder: string): Promise<Check[]> {
  const repository = await findRepository(folder);
  if (!repository) return [];
  const root = wiredRoot(repository);
  const launch = installedLaunch();
  return (findBinding(folder)?.clients ?? []).flatMap(wiringPartsOf).map(({ title, check }) => {
    const { state, message } = check(root, launch);
    return { name: title, ok: state === 'ok', message };
  });
}
