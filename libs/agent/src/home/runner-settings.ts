import { hostname } from 'node:os';
import { z } from 'zod';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { withMarkLock } from '#workspace/worktrees/marks';
import { ensureHome, homePath, readHomeFile, writeHomeFile } from './home.js';
import type { ServerName } from './keystore.js';
import { sandboxSettings } from './sandbox-settings.js';

const fileName = 'runner.json';
const settingsVersion = 1;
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
  /** Runner keys, by server and project. */
  keys: z.record(z.string(), z.string()).default({}),
  /** The server and project that a repository was bound to with --deliver, by the git folder that its worktrees share. */
  delivering: z.record(z.string(), z.string()).optional(),
});

export type RunnerSettings = z.output<typeof schema>;

/** They live in DIBS_HOME, so that neither a branch nor a server can name a command. People may edit the file. */
export function readRunnerSettings(): RunnerSettings {
  const { data, error } = schema.safeParse(readHomeFile(fileName, settingsVersion) ?? { version: settingsVersion });
  if (data) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new Refusal('INVALID', `Mend "${path.join('.')}" in ${homePath(fileName)}: ${message}.`);
}

export function updateRunnerSettings(change: (settings: RunnerSettings) => void): Promise<void> {
  ensureHome();
  return withMarkLock(homePath('runner', 'settings-lock'), () => {
    const settings = readRunnerSettings();
    change(settings);
    writeHomeFile(fileName, settings);
  });
}

/** How the file names a project. */
export function projectName(server: ServerName, project: string): string {
  return `${server} ${project}`;
}

/** A blank command removes it. */
export function saveTestCommand(mainCheckout: string, verify: string): Promise<void> {
  return updateRunnerSettings(({ repositories }) => {
    (repositories[mainCheckout] ??= {}).verify = verify.trim() || undefined;
  });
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
