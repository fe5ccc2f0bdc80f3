import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { basename, join, relative } from 'node:path';
import { bindingTo, chosenServer, connectForIssue, personKey, type ProjectOptions } from '#agent/connection';
import { deliveringFrom } from '#agent/delivery/delivering';
import { currentFolder } from '#agent/home/bindings';
import { homePath } from '#agent/home/home';
import { projectName, runnerSettingsOf, runnerKey, saveTestCommand } from '#agent/home/runner-settings';
import { sandboxPolicyFor } from '#agent/home/sandbox-policy';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { noTests } from '#runner/landing/lander';
import { forOlderGateway, isOlderGateway } from '#runner/older-gateway';
import type { GateOptions, Outcome, RunnerContext } from '#runner/context';
import { findBase } from '#workspace/repository/base';
import { checkReadiness, requireLandingAllowed } from '#workspace/repository/readiness';
import { type Repository, requireRepository } from '#workspace/repository/repository';
import { requireSandbox } from '#workspace/sandbox/bubblewrap';
import { shellWords } from '#workspace/shell-words';
import { type OutputOptions, printNotice, printWarnings } from '../terminal/output.js';

export interface GateFlags extends OutputOptions, ProjectOptions {
  base?: string;
  verify?: string;
  setup?: string;
  sandbox?: boolean;
  timeout: number;
  maxOutput: number;
}

interface Purpose {
  identifier?: string;
  lands?: boolean;
  mayLackTests?: boolean;
  runsNoTests?: boolean;
  /** A server that is away from the start is a fault, not an outage to wait for. */
  failsAtOnce?: boolean;
}

/** How long a job waits for a server that has gone away. */
const outageMs = 600_000;

/** The repository around the current folder, with a runner key. `caller` has the key that the user came with. */
export async function openContext(
  flags: GateFlags,
  { identifier, lands, mayLackTests, runsNoTests, failsAtOnce }: Purpose,
): Promise<{ context: RunnerContext; caller: DibsClient; isDelivering: boolean }> {
  if (process.platform === 'win32') throw new Refusal('INVALID', 'The runner needs a POSIX shell. Run it in WSL.');
  const found = await requireRepository(currentFolder());
  const repository = {
    ...found,
    root: found.mainCheckout,
    chosenBase: flags.base?.trim() || undefined,
    namedIssue: identifier?.trim().toUpperCase(),
  };
  if (sandboxPolicyFor(repository, [], flags.sandbox)) await requireSandbox();
  const caller = await connectForIssue(flags, identifier);
  const server = chosenServer();
  const subfolder = relative(found.root, currentFolder());
  const name = projectName(server, caller.options.project!);
  const delivering = deliveringFrom();
  const isDelivering = delivering?.project === caller.options.project;
  // Where nobody is logged in, the key that `dibs bind --deliver` kept does better than the repository's agent key.
  const key = delivering && isDelivering && !personKey(server) ? delivering.runnerKey : await runnerKey(caller, server);
  // Git's hooks and helpers would inherit it.
  delete process.env.DIBS_KEY;
  // The worktree that it was started in may be removed.
  process.chdir(repository.mainCheckout);
  printWarnings(await checkReadiness(repository));
  if (lands) await requireLandingAllowed(repository, await findBase(repository));

  if (flags.verify !== undefined) await saveTestCommand(repository.mainCheckout, flags.verify);
  const { verify, setup } = commandsFor(repository, flags);
  if (!verify && !runsNoTests) {
    const { requireVerify, delivery } = (await caller.call('get_settings', {})).settings;
    if (requireVerify && !mayLackTests) throw noTests();
    // With pull requests, the forge's checks test the work.
    if (delivery !== 'pr') printWarnings(['No --verify command is registered, so nothing tests the work.']);
  }

  if (subfolder !== '' && !runsNoTests) {
    const example = shellWords([`${shellWords(['cd', subfolder])} && ${verify ?? 'npm test'}`]);
    printWarnings([
      `Commands run at the root of each worktree, not in ${subfolder}. To test there: --verify ${example}`,
    ]);
  }

  const digest = createHash('sha256').update(`${name} ${repository.commonDir}`).digest('hex').slice(0, 10);
  const client = caller.with({ key, retryMs: outageMs, agent: { runtime: 'dibs-run', machine: hostname() } });
  const isOlder = await isOlderGateway(failsAtOnce ? client.with({ retryMs: 0 }) : client);
  if (isOlder) printWarnings(['The server is older than this runner, and records no usage. Upgrade it.']);
  const context: RunnerContext = {
    client: isOlder ? forOlderGateway(client, join(repository.commonDir, 'dibs', 'landing-lease')) : client,
    repository,
    folder: homePath('runner', `${basename(repository.mainCheckout).slice(0, 40)}-${digest}`),
    say: printNotice,
    options: {
      verify,
      setup,
      sandbox: flags.sandbox,
      delivery: 'park',
      timeoutSeconds: flags.timeout,
      maxOutputBytes: flags.maxOutput * 2 ** 20,
    },
  };
  return { context, caller, isDelivering };
}

/** The tests and the setup, as the flags and this machine's settings have them now. */
export function commandsFor({ mainCheckout }: Repository, flags: GateFlags): Pick<GateOptions, 'verify' | 'setup'> {
  const local = runnerSettingsOf(mainCheckout);
  return {
    verify: (flags.verify ?? local.verify)?.trim() || undefined,
    setup: flags.setup ?? local.setup ?? bindingTo(chosenServer(mainCheckout), mainCheckout)?.setup,
  };
}

/** The first signal asks for a clean stop. A second exits at once, which ends every command too. */
export function onInterrupt(stop: () => void): void {
  let isStopping = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (isStopping && signal === 'SIGINT') process.exit(1);
      isStopping = true;
      stop();
    });
  }
  // A terminal that has gone must not keep the jobs from being saved.
  process.stderr.on('error', () => undefined);
}

export function outcomeInWords({ identifier, outcome, reason, message }: Outcome): string {
  if (outcome === 'landed' && message.startsWith('Landed '))
    return `${identifier} landed ${message.slice('Landed '.length)}`;
  return `${identifier} ${outcome.replace('-', ' ')}${reason ? ` (${reason})` : ''}: ${message}`;
}
