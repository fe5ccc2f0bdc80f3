import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const userHome = (): string => resolve(process.env.HOME || homedir());
export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(userHome(), '.config');
export const dataHome = (): string => process.env.XDG_DATA_HOME || join(userHome(), '.local', 'share');
export const stateHome = (): string => process.env.XDG_STATE_HOME || join(userHome(), '.local', 'state');
export const cacheHome = (): string => process.env.XDG_CACHE_HOME || join(userHome(), '.cache');

/** Expands a leading `~`, as git and ssh do. */
export function fromHome(path: string): string {
  return path.replace(/^(~|%d|\$HOME)(?=\/|$)/, userHome);
}
