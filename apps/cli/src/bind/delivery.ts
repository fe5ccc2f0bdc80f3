import { orNothing } from '#agent/claims/worktree-reports';
import { deliveringFrom, forgetDelivery, keepDelivery } from '#agent/delivery/delivering';
import { keepLanding } from '#agent/delivery/keep-landing';
import type { ServerName } from '#agent/home/keystore';
import { runnerSettingsOf, saveTestCommand } from '#agent/home/runner-settings';
import type { DibsClient } from '#contract/client';
import { quoted, Refusal } from '#contract/refusal';
import { deliveries, type Settings } from '#contract/settings';
import { defaultBase } from '#workspace/repository/base';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import { pushRemote } from '#workspace/repository/remotes';
import type { Repository } from '#workspace/repository/repository';
import { guessTestCommand } from '#workspace/repository/test-command';
import type { Questions } from '../terminal/questions.js';
import { forgeTrouble } from './forge-trouble.js';

type Delivery = Settings['delivery'];

export interface DeliveryFlags {
  deliver?: string;
  verify?: string;
}

interface Binder {
  /** For the project, with the key that the user came with. */
  client: DibsClient;
  server: ServerName;
  repository: Repository;
  root: string;
  ask?: Questions;
}

export interface DeliverySetUp {
  delivery: Delivery;
  /** Whether this machine pushes and lands. */
  deliversHere: boolean;
  verify: string | null;
  lines: string[];
  warnings: string[];
}

export function isLandersWay(delivery: string | undefined): delivery is 'land' | 'pr' {
  return delivery === 'land' || delivery === 'pr';
}

/** Call it before anything is changed. */
export function checkDeliveryFlags({ deliver }: DeliveryFlags): void {
  if (deliver !== undefined && !deliveries.includes(deliver as Delivery))
    throw new Refusal('INVALID', `--deliver takes land, pr or manual, not ${quoted(deliver)}.`);
  if (isLandersWay(deliver) && process.platform === 'win32')
    throw new Refusal(
      'INVALID',
      `A lander needs a POSIX shell. Bind with --deliver ${deliver} in WSL, or on another machine.`,
    );
}

export async function requireLandableBase(repository: Repository, delivery: 'land' | 'pr'): Promise<void> {
  if (delivery === 'pr' && !(await pushRemote(repository)))
    throw new Refusal('INVALID', 'Pull requests need a remote to push to. Add one with git remote add.');
  const base = await defaultBase(repository);
  if (base) await requireLandingAllowed(repository, base);
}

/** Sets or joins the project's delivery. Only a flag or an answer turns it on, since it pushes and runs the work's code. */
export async function setUpDelivery(binder: Binder, flags: DeliveryFlags): Promise<DeliverySetUp> {
  const { client, server, repository, root, ask } = binder;
  const { delivery: before, requireVerify } = (await client.call('get_settings', {})).settings;
  const wanted = (flags.deliver as Delivery | undefined) ?? (await offer(binder, before));
  let verify = flags.verify;
  if (isLandersWay(wanted)) await requireLandableBase(repository, wanted);
  if (wanted === 'land') {
    if (verify === undefined && ask && !storedTestCommand(repository))
      verify = await ask.text('Which command runs the tests?', guessTestCommand(root) ?? '', () => undefined);
    if (requireVerify && !(verify ?? storedTestCommand(repository))?.trim())
      throw new Refusal('VERIFY_REQUIRED', 'This project lands only what has passed its tests. Add --verify CMD.');
  }
  if (wanted !== undefined && wanted !== (before ?? 'manual')) await changeDelivery(client, before, wanted);
  if (isLandersWay(wanted)) await keepDelivery(repository, { caller: client, server, verify });
  else if (verify !== undefined) await saveTestCommand(repository.mainCheckout, verify);
  if (wanted === 'manual') await forgetDelivery(repository);
  await orNothing(keepLanding({ client, server, repository, project: client.options.project! }));
  return describe(binder, wanted ?? before ?? 'manual', wanted !== undefined);
}

export function storedTestCommand({ mainCheckout }: Repository): string | undefined {
  return runnerSettingsOf(mainCheckout).verify;
}

/** `delivery` is undefined on a server of release 0.1.0. */
async function offer({ client, root, ask }: Binder, delivery: Delivery | undefined): Promise<Delivery | undefined> {
  if (!ask || !delivery || process.platform === 'win32' || (delivery !== 'manual' && deliveringFrom(root)))
    return undefined;
  const { role, kind } = await client.call('whoami', {});
  if (kind === 'agent' || (delivery === 'manual' && (role !== 'owner' || kind !== 'person'))) return undefined;
  const questions = {
    manual: 'Should Dibs test finished work, merge it, and push it to the base?',
    land: 'This project lands finished work. May this machine push its issue branches, run the tests and push the base?',
    pr: 'This project delivers by pull request. May this machine push its issue branches for that?',
  };
  if (!(await ask.confirm(questions[delivery]))) return undefined;
  return delivery === 'manual' ? 'land' : delivery;
}

async function changeDelivery(client: DibsClient, before: Delivery | undefined, delivery: Delivery): Promise<void> {
  const { project } = client.options;
  if (before === undefined) throw new Refusal('INVALID', 'The server is too old to deliver work. Upgrade it first.');
  try {
    await client.call('change_settings', { delivery });
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'FORBIDDEN') throw error;
    const next = `Ask one to run \`dibs project set ${project} delivery=${delivery}\`, or leave out --deliver`;
    throw new Refusal('FORBIDDEN', `The delivery of ${project} is ${before}, and only an owner changes it. ${next}.`);
  }
}

async function describe(
  { client, repository, root }: Binder,
  delivery: Delivery,
  wasChosen: boolean,
): Promise<DeliverySetUp> {
  const deliversHere = delivery !== 'manual' && deliveringFrom(root) !== undefined;
  const verify = deliversHere ? (storedTestCommand(repository) ?? null) : null;
  const lines: string[] = [];
  const warnings: string[] = [];
  if (delivery === 'pr') {
    const base = (await defaultBase(repository))?.name ?? 'the base';
    if (deliversHere)
      lines.push(`Finished work becomes a pull request into ${base}. This machine pushes its branches.`);
    else
      warnings.push(
        'This project delivers by pull request, but this machine does not. To join in: `dibs bind --deliver pr`.',
      );
    if (verify)
      lines.push(`The forge's checks test it. Only \`dibs run\` runs \`${verify}\`, before it hands work over.`);
    const trouble = await forgeTrouble(client);
    if (trouble) warnings.push(trouble);
  } else if (deliversHere) {
    const base = await defaultBase(repository);
    const tested = verify ? `once \`${verify}\` passes` : 'untested';
    lines.push(`Finished work lands on ${base?.name ?? 'the base'}, ${tested}. This machine pushes and merges it.`);
    const example = JSON.stringify(guessTestCommand(root) ?? 'CMD');
    if (!verify)
      warnings.push(`Nothing tests the work before it lands. Name the tests with \`dibs bind --verify ${example}\`.`);
  } else if (delivery === 'land') {
    warnings.push(
      'This project lands finished work, but this machine does not. To join in: `dibs bind --deliver land`.',
    );
  } else if (wasChosen) {
    lines.push('A person merges finished work.');
  }
  return { delivery, deliversHere, verify, lines, warnings };
}
