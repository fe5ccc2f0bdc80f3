import { orNothing } from '#agent/claims/worktree-reports';
import { deliveringFrom, forgetDelivery, keepDelivery } from '#agent/delivery/delivering';
import { keepLanding } from '#agent/delivery/keep-landing';
import type { ServerName } from '#agent/home/keystore';
import { readRunnerSettings, saveTestCommand } from '#agent/home/runner-settings';
import type { DibsClient } from '#contract/client';
import { quoted, Refusal } from '#contract/refusal';
import { deliveries, type Settings } from '#contract/settings';
import { defaultBase } from '#workspace/repository/base';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import type { Repository } from '#workspace/repository/repository';
import { guessTestCommand } from '#workspace/repository/test-command';
import type { Questions } from '../terminal/questions.js';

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

/** Call it before anything is changed. */
export function checkDeliveryFlags({ deliver }: DeliveryFlags): void {
  if (deliver === 'pr') {
    const next = 'Use --deliver land, or have `dibs run --pr` open pull requests';
    throw new Refusal('INVALID', `This Dibs cannot deliver by pull request yet. ${next}.`);
  }
  if (deliver !== undefined && !deliveries.includes(deliver as Delivery))
    throw new Refusal('INVALID', `--deliver takes ${deliveries.join(' or ')}, not ${quoted(deliver)}.`);
  if (deliver === 'land' && process.platform === 'win32')
    throw new Refusal(
      'INVALID',
      'A lander needs a POSIX shell. Bind with --deliver land in WSL, or on another machine.',
    );
}

export async function requireLandableBase(repository: Repository): Promise<void> {
  const base = await defaultBase(repository);
  if (base) await requireLandingAllowed(repository, base);
}

/** Sets or joins the project's delivery. Only a flag or an answer turns it on, since it pushes and runs the work's code. */
export async function setUpDelivery(binder: Binder, flags: DeliveryFlags): Promise<DeliverySetUp> {
  const { client, server, repository, root, ask } = binder;
  const { delivery: before, requireVerify } = (await client.call('get_settings', {})).settings;
  const wanted = (flags.deliver as Delivery | undefined) ?? (await offer(binder, before));
  let verify = flags.verify;
  if (wanted === 'land') {
    await requireLandableBase(repository);
    if (verify === undefined && ask && !storedTestCommand(repository))
      verify = await ask.text('Which command runs the tests?', guessTestCommand(root) ?? '', () => undefined);
    if (requireVerify && !(verify ?? storedTestCommand(repository))?.trim())
      throw new Refusal('VERIFY_REQUIRED', 'This project lands only what has passed its tests. Add --verify CMD.');
  }
  if (wanted !== undefined && wanted !== (before ?? 'manual')) await changeDelivery(client, before, wanted);
  if (wanted === 'land') await keepDelivery(repository, { caller: client, server, verify });
  else if (verify !== undefined) await saveTestCommand(repository.mainCheckout, verify);
  if (wanted === 'manual') await forgetDelivery(repository);
  await orNothing(keepLanding({ client, server, repository, project: client.options.project! }));
  return describe(binder, wanted ?? before ?? 'manual', wanted !== undefined);
}

export function storedTestCommand({ mainCheckout }: Repository): string | undefined {
  return readRunnerSettings().repositories[mainCheckout]?.verify;
}

/** `delivery` is undefined on a server of release 0.1.0. */
async function offer({ client, root, ask }: Binder, delivery: Delivery | undefined): Promise<'land' | undefined> {
  if (!ask || !delivery || process.platform === 'win32' || (delivery === 'land' && deliveringFrom(root)))
    return undefined;
  const { role, kind } = await client.call('whoami', {});
  if (kind === 'agent' || (delivery === 'manual' && (role !== 'owner' || kind !== 'person'))) return undefined;
  const question =
    delivery === 'land'
      ? 'This project lands finished work. May this machine push its issue branches, run the tests and push the base?'
      : 'Should Dibs test finished work, merge it, and push it to the base?';
  return (await ask.confirm(question)) ? 'land' : undefined;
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

async function describe({ repository, root }: Binder, delivery: Delivery, wasChosen: boolean): Promise<DeliverySetUp> {
  const deliversHere = delivery === 'land' && deliveringFrom(root) !== undefined;
  const verify = deliversHere ? (storedTestCommand(repository) ?? null) : null;
  const lines: string[] = [];
  const warnings: string[] = [];
  if (deliversHere) {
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
