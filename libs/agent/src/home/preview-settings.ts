import { z } from 'zod';
import { Refusal } from '#contract/refusal';
import { withMarkLock } from '#workspace/worktrees/marks';
import { ensureHome, homePath, readHomeFile, writeHomeFile } from './home.js';

// Not in runner.json, which an earlier Dibs on this machine would refuse for the fields that it does not know.
const fileName = 'previews.json';
const settingsVersion = 1;

export const previewDefaults = { max: 4, idleMinutes: 30, startSeconds: 120, host: '127.0.0.1' };

const text = z.string().trim().min(1).optional();
const ofRepository = z.strictObject({
  /** The shell command that runs the app on $PORT. */
  start: text,
  /** Instead of the runner's. */
  setup: text,
  /** The template: a PostgreSQL URL, or a SQLite file. */
  database: text,
  onHandover: z.boolean().optional(),
  idleMinutes: z.number().positive().optional(),
  startSeconds: z.number().positive().optional(),
  /** Where previews listen. */
  host: text,
});
const schema = z.strictObject({
  version: z.number(),
  /** For all repositories together. */
  max: z.int().min(1).optional(),
  /** By the path of the main checkout. */
  repositories: z.record(z.string(), ofRepository).default({}),
});

export type PreviewSettings = z.output<typeof schema>;
export type RepositoryPreviewSettings = z.output<typeof ofRepository>;

/** They live in DIBS_HOME, so that neither a branch nor a server can name a command or a database. */
export function readPreviewSettings(): PreviewSettings {
  const { data, error } = schema.safeParse(readHomeFile(fileName, settingsVersion) ?? { version: settingsVersion });
  if (data) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new Refusal(
    'INVALID',
    `Mend ${path.length > 0 ? `"${path.join('.')}" in ` : ''}${homePath(fileName)}: ${message}.`,
  );
}

export function previewSettingsOf(mainCheckout: string): RepositoryPreviewSettings & typeof previewDefaults {
  const { max = previewDefaults.max, repositories } = readPreviewSettings();
  return { ...previewDefaults, ...repositories[mainCheckout], max };
}

export function updatePreviewSettings(change: (settings: PreviewSettings) => void): Promise<void> {
  ensureHome();
  return withMarkLock(homePath('runner', 'settings-lock'), () => {
    const settings = readPreviewSettings();
    change(settings);
    writeHomeFile(fileName, settings);
  });
}
