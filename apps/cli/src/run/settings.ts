import { z } from 'zod';
import { ensureHome, homePath, readHomeFile, writeHomeFile } from '#agent/home/home';
import { Refusal } from '#contract/refusal';
import { withLock } from '#runner/machine/lock';

const fileName = 'runner.json';
const settingsVersion = 1;

const command = z.string().optional();
const schema = z.object({
  version: z.number(),
  machine: z.strictObject({ jobs: z.int().min(1).optional(), freeMemoryMb: z.number().min(0).optional() }).default({}),
  /** By the path of the main checkout. */
  repositories: z
    .record(z.string(), z.strictObject({ worker: command, reviewer: command, verify: command, setup: command }))
    .default({}),
  /** Runner keys, by server and project. */
  keys: z.record(z.string(), z.string()).default({}),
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
  return withLock(homePath('runner', 'settings-lock'), () => {
    const settings = readRunnerSettings();
    change(settings);
    writeHomeFile(fileName, settings);
  });
}
