import { hostname } from 'node:os';
import { z } from 'zod';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { ensureHome } from './home.js';
import type { ServerName } from './keystore.js';
import { sandboxSettings } from './sandbox-settings.js';
import { SettingsFile } from './settings-file.js';

/** How the name of a key that Dibs made for itself begins. */
export const runnerKeyLabel = 'dibs run on ';

const command = z.string().optional();
const schema = z.object({
  version: z.number(),
  machine: z.strictObject({ jobs: z.int().min(1).optional(), freeMemoryMb: z.number().min(0).optional() }).default({}),
  /** By the path of the main checkout. */
  repositories: z
    .record(
      z.string(),
      z.strictObject({
        worker: command,
        reviewer: command,
        verify: command,
        setup: command,
        sandbox: sandboxSettings.optional(),
      }),
    )
    .default({}),
  // Other unknown fields are passed over, but nobody may think that they have a sandbox and have none.
  sandbox: z.never({ error: 'move it into a repository\'s entry under "repositories"' }).optional(),
  /** Runner keys, by server and project. */
  keys: z.record(z.string(), z.string()).default({}),
  /** The server and project that a repository was bound to with --deliver, by the git folder that its worktrees share. */
  delivering: z.record(z.string(), z.string()).optional(),
});

export type RunnerSettings = z.output<typeof schema>;

const file = new SettingsFile('runner.json', schema);

export function readRunnerSettings(): RunnerSettings {
  return file.read();
}

export function runnerSettingsOf(mainCheckout: string): RunnerSettings['repositories'][string] {
  return file.of(mainCheckout);
}

export function updateRunnerSettings(change: (settings: RunnerSettings) => void): Promise<void> {
  return file.update(change);
}

/** How the file names a project. */
export function projectName(server: ServerName, project: string): string {
  return `${server} ${project}`;
}

/** A blank command removes it. */
export function saveTestCommand(mainCheckout: string, verify: string): Promise<void> {
  return file.updateOf(mainCheckout, { verify: verify.trim() || undefined });
}

/** The caller's own if it is one. Otherwise this machine's for the project, which a person's key makes once. */
export async function runnerKey(caller: DibsClient, server: ServerName): Promise<string> {
  ensureHome();
  const { kind, member } = await caller.call('whoami', {});
  if (kind === 'runner') return caller.options.key;
  const project = caller.options.project!;
  if (kind === 'agent') {
    const next = `Run \`dibs login\`, or set DIBS_KEY to a key from \`dibs key create --project ${project} --kind runner\``;
    throw new Refusal('FORBIDDEN', `An agent key cannot record gates. ${next}.`);
  }
  const name = projectName(server, project);
  const stored = readRunnerSettings().keys[name];
  try {
    if (stored && (await caller.with({ key: stored }).call('whoami', {})).member === member) return stored;
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'UNAUTHORIZED') throw error;
  }
  const label = (runnerKeyLabel + hostname()).slice(0, 100);
  const { key } = await caller.call('create_key', { kind: 'runner', project, name: label });
  await updateRunnerSettings(({ keys }) => void (keys[name] = key));
  return key;
}
