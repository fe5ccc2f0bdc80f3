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

/** Names the database in DATABASE_URL, and keeps its password out of the command's output. */
export async function superviseWith(launch: Launch, database: Pick<Copy, 'url'> | undefined): Promise<Exit> {
  if (!database) return supervise(launch);
  const masks = { stdout: new PasswordMask(database.url), stderr: new PasswordMask(database.url) };
  const exit = await supervise({
    ...launch,
    env: { ...launch.env, DATABASE_URL: database.url },
    onOutput: (text, stream) => launch.onOutput(masks[stream].next(text), stream),
  });
  for (const stream of ['stdout', 'stderr'] as const) launch.onOutput(masks[stream].rest(), stream);
  return exit;
}
