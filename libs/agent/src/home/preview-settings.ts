import { z } from 'zod';
import { SettingsFile } from './settings-file.js';

const previewDefaults = { max: 4, idleMinutes: 30, startSeconds: 120, host: '127.0.0.1' };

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

export type RepositoryPreviewSettings = z.output<typeof ofRepository>;

// Not in runner.json, which an earlier Dibs on this machine would refuse for the fields that it does not know.
const file = new SettingsFile('previews.json', schema);

export function previewSettingsOf(mainCheckout: string): RepositoryPreviewSettings & typeof previewDefaults {
  return { ...previewDefaults, ...file.of(mainCheckout), max: file.read().max ?? previewDefaults.max };
}

export function savePreviewSettings(mainCheckout: string, changes: RepositoryPreviewSettings): Promise<void> {
  return file.updateOf(mainCheckout, changes);
}

export function saveMaxPreviews(max: number): Promise<void> {
  return file.update((settings) => void (settings.max = max));
}
