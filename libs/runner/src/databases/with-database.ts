import { previewSettingsOf } from '#agent/home/preview-settings';
import { rethrowBugs } from '#workspace/files';
import { type Exit, type Launch, supervise } from '../commands/supervise.js';
import { type Copy, type CopyRequest, makeCopy } from './copies.js';
import { PasswordMask } from './password-mask.js';

/** Runs a command with a fresh database, which goes when it ends, if the repository has a template. */
export async function superviseWithDatabase(
  launch: Launch,
  place: Pick<CopyRequest, 'checkout' | 'identifier' | 'scratch'>,
): Promise<Exit> {
  let copy: Copy | undefined;
  try {
    const template = previewSettingsOf(place.checkout).database;
    if (template !== undefined) copy = await makeCopy({ ...place, template, signal: launch.signal });
  } catch (error) {
    rethrowBugs(error);
    launch.onOutput(`Dibs could not make this command's database. ${error.message}\n`, 'stderr');
    // Like a missing program, that is this machine's trouble, for which no work is blamed.
    return { fault: 'command-missing' };
  }
  try {
    return await superviseWith(launch, copy);
  } finally {
    await copy?.drop();
  }
}

/** Names the database in DATABASE_URL, and hides its password before anything reads the command's output. */
export function superviseWith(launch: Launch, database: Pick<Copy, 'url'> | undefined): Promise<Exit> {
  if (!database) return supervise(launch);
  const masks = { stdout: new PasswordMask(database.url), stderr: new PasswordMask(database.url) };
  const { decode = (_stream, text = '') => text } = launch;
  return supervise({
    ...launch,
    env: { ...launch.env, DATABASE_URL: database.url },
    decode: (stream, text) =>
      text === undefined
        ? decode(stream, masks[stream].rest()) + decode(stream)
        : decode(stream, masks[stream].next(text)),
  });
}
