import { isUtf8 } from 'node:buffer';
import { readFileSync, readdirSync, rmSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { confinedPath, entryAt, explainFailure, replaceFile, type FileChange } from '../files.js';
import { parseJson } from './json-text.js';
import type { Settings, WiringCheck } from './table.js';
import { parseToml } from './toml-text.js';

const byteOrderMark = '\uFEFF';

export const isToml = (file: string): boolean => file.endsWith('.toml');

export function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Compares plain data, whatever the key order or prototype. */
export function sameData(a: unknown, b: unknown): boolean {
  const canonical = (value: unknown): string | undefined =>
    JSON.stringify(value, (_, part: unknown) => {
      if (typeof part === 'bigint') return String(part);
      return isSettings(part) ? Object.fromEntries(Object.entries(part).sort(([x], [y]) => (x < y ? -1 : 1))) : part;
    });
  return canonical(a) === canonical(b);
}

export function parseSettings(file: string, text: string): Settings {
  let value: unknown;
  try {
    value = isToml(file) ? parseToml(text) : parseJson(text);
  } catch (error) {
    const cause = (error as Error).message.split('\n')[0];
    throw new Refusal(
      'INVALID',
      `${file} cannot be parsed (${cause}), so it was left as it is. Mend it, then try again.`,
    );
  }
  if (isSettings(value)) return value;
  throw new Refusal(
    'INVALID',
    `${file} holds no object of settings, so it was left as it is. Mend it, then try again.`,
  );
}

/** The object under `key`, empty if there is none. */
export function objectAt(file: string, settings: Settings, key: string): Settings {
  const value = settings[key];
  if (value === undefined || isSettings(value)) return value ?? {};
  throw new Refusal(
    'INVALID',
    `"${key}" in ${file} is no object, so the file was left as it is. Mend it, then try again.`,
  );
}

/** A file that does not exist reads as empty. */
function readSettings(root: string, file: string): { path: string; mark: string; text: string; settings: Settings } {
  const path = confinedPath(root, file);
  const bytes = entryAt(path) ? readFileSync(path) : Buffer.alloc(0);
  if (!isUtf8(bytes))
    throw new Refusal('INVALID', `${file} is not UTF-8, so it was left as it is. Convert it, then try again.`);
  const whole = bytes.toString();
  const mark = whole.startsWith(byteOrderMark) ? byteOrderMark : '';
  const text = whole.slice(mark.length);
  return { path, mark, text, settings: parseSettings(file, text) };
}

/** Applies `edit`, and deletes a file that it empties. On any trouble the file stays untouched. */
export function editSettings(
  root: string,
  file: string,
  edit: (text: string, settings: Settings) => string,
): FileChange {
  try {
    const { path, mark, text, settings } = readSettings(root, file);
    const edited = edit(text, settings);
    if (edited === text) return { file, outcome: 'unchanged' };
    parseSettings(file, edited);
    if (/^\s*(\{\s*\})?\s*$/.test(edited) && !entryAt(join(root, file))?.isSymbolicLink()) {
      rmSync(path);
      const folder = join(root, dirname(file));
      // Left behind, it would make the client look in use.
      if (dirname(file) !== '.' && entryAt(folder)?.isDirectory() && readdirSync(folder).length === 0)
        rmdirSync(folder);
      return { file, outcome: 'removed' };
    }
    replaceFile(path, mark + edited);
    return { file, outcome: 'written' };
  } catch (error) {
    return { file, outcome: 'skipped', message: explainFailure(file, error) };
  }
}

export function checkSettings(
  root: string,
  file: string,
  check: (settings: Settings) => Omit<WiringCheck, 'file'>,
): WiringCheck {
  try {
    return { file, ...check(readSettings(root, file).settings) };
  } catch (error) {
    return { file, state: 'broken', message: explainFailure(file, error) };
  }
}
