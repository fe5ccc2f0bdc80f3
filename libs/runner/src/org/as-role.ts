import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { homePath } from '#agent/home/home';
import { orgSettingsFile } from '#agent/home/org-settings';
import type { RoleBrief } from '#contract/org';
import { maskSecrets } from '#domain/model/masking';
import { owePush, pushOwed } from '#workspace/worktrees/push-branch';
import type { CommandRunner } from '../commands/command-runner.js';
import { secretsInEnvironment } from '../commands/environment.js';
import type { RunnerContext } from '../context.js';
import { Hold, type JobClaim } from '../jobs/claim.js';
import { JobAccess } from './job-access.js';

/** With pauses that double, that is about four minutes. */
const maxTries = 9;
const leastPushTimeoutMs = 120_000;

/**
 * Gives the commands the role's access, and returns a context whose pushes have it too. Close `commands.access` after.
 * `role` is as a grant has it: undefined without a chart, and null for an issue that is routed to none.
 */
export function asRole(
  context: RunnerContext,
  commands: CommandRunner,
  role: RoleBrief | null | undefined,
): RunnerContext {
  if (role === undefined || !context.org) return context;
  const name = role && role.name;
  const warn = (text: string): void => context.say(`${commands.identifier}: ${text}`);
  const settings = name === null ? undefined : context.org.roles.get(name);
  const access = new JobAccess(name, settings, join(commands.folder, 'access'), commands.signal, warn);
  commands.access = access;
  if (access.deliversAsUser) return context;
  const pushAs = {
    environmentFor: (checkout: string) => access.environmentFor(checkout),
    hide: (output: string) => maskSecrets(output, [...access.secrets]),
  };
  return { ...context, repository: { ...context.repository, pushAs } };
}

/** A lander works with its machine's login. So work reaches it only once the forge has taken it from the role. */
export async function pushAsRole(
  context: RunnerContext,
  commands: CommandRunner,
  claim: JobClaim,
  { identifier, branch, commit }: { identifier: string; branch: string; commit: string },
): Promise<void> {
  const { repository, options, client } = context;
  const { role, access } = commands.access!;
  for (let tries = 1; ; tries++) {
    owePush(repository, identifier, { branch, commit });
    const timeoutMs = Math.max(leastPushTimeoutMs, options.timeoutSeconds * 1000);
    const pushed = await pushOwed(repository, identifier, timeoutMs, commands.signal);
    commands.signal.throwIfAborted();
    if (!pushed || pushed.result === 'pushed') return;
    if (pushed.result !== 'away' || tries === maxTries) {
      const file = homePath(orgSettingsFile);
      const advice = access ? `Its access is set in ${file}.` : `It has no forge access. Give it some in ${file}.`;
      const output = maskSecrets(pushed.output, [client.options.key, ...secretsInEnvironment()]);
      commands.enter('deliver');
      await claim.record({ outcome: 'failed', commit, output });
      throw new Hold(
        'delivery-refused',
        `The role ${role} could not push ${branch} to ${pushed.remote}. ${advice}`,
        output,
      );
    }
    context.say(`${identifier}: ${pushed.remote} is away, so the role ${role} could not push. Trying again.`);
    await pause(500 * 2 ** tries, undefined, { signal: commands.signal });
  }
}
