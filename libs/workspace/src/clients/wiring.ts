import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import type { FileChange } from '../files.js';
import { isRunnable } from './detect.js';
import { removeJson, removeJsonIfEmpty, setJson } from './json-text.js';
import { checkSettings, editSettings, isSettings, isToml, objectAt, parseSettings, sameData } from './settings-file.js';
import { clientNamed, type Client, type Launch, type Settings, type WiringCheck } from './table.js';
import { removeToml, setToml } from './toml-text.js';

const serverName = 'dibs';

function fileOf(root: string, { files }: Client): string {
  return files.find((file) => existsSync(join(root, file))) ?? files[0];
}

function entryIn(file: string, settings: Settings, client: Client): Settings {
  return objectAt(file, objectAt(file, settings, client.section), serverName);
}

const isRemote = (entry: Settings): boolean => 'url' in entry || 'httpUrl' in entry;

function differingFields(
  entry: Settings,
  client: Client,
  { command, args }: Launch,
  flags = ['--worktrees', ...(client.cannotCommit ? ['--commit'] : [])],
): [string, unknown][] {
  const wanted = client.entry(command, [...args, 'mcp', ...flags]);
  return Object.entries(wanted).filter(([key, value]) => !sameData(entry[key], value));
}

/** The defaults that the user has not set. A list or an object among them, such as `env`, is filled up. */
function unsetFields(entry: Settings, { defaults = {} }: Client): [string, unknown][] {
  return Object.entries(defaults).flatMap(([key, value]): [string, unknown][] => {
    const own = entry[key];
    if (own === undefined) return [[key, value]];
    if (Array.isArray(own) && Array.isArray(value)) {
      const lacking = value.filter((item) => !own.includes(item));
      return lacking.length > 0 ? [[key, own.concat(lacking)]] : [];
    }
    const lacksSome = isSettings(own) && isSettings(value) && Object.keys(value).some((name) => !(name in own));
    return lacksSome ? [[key, { ...value, ...own }]] : [];
  });
}

/** Reads an edit back. It must have changed Dibs's entry as meant, and nothing else. */
function verified(file: string, edited: string, before: Settings, client: Client, entry: Settings | undefined): string {
  const withEntry = (settings: Settings, value: unknown): Settings => ({
    ...settings,
    [client.section]: { ...objectAt(file, settings, client.section), [serverName]: value },
  });
  try {
    const after = parseSettings(file, edited);
    const written = objectAt(file, after, client.section)[serverName];
    if (sameData(withEntry(after, written), withEntry(before, entry))) return edited;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const mend = isToml(file) ? `Give each server a [${client.section}.NAME] table` : 'Remove its repeated keys';
  throw new Refusal(
    'INVALID',
    `${file} is laid out in a way that Dibs cannot edit safely, so it was left as it is. ${mend}, then try again.`,
  );
}

/** Adds or updates the `dibs` server in a client's project settings. Fields that the user added to it stay. */
export function wireClient(root: string, name: string, launch: Launch): FileChange {
  const client = clientNamed(name);
  const file = fileOf(root, client);
  const change = editSettings(root, file, (text, settings) => {
    const entry = entryIn(file, settings, client);
    if (isRemote(entry)) {
      throw new Refusal(
        'CONFLICT',
        `${file} already has a remote server named dibs, so it was left as it is. Remove that entry to use the local one.`,
      );
    }
    const fields = [...differingFields(entry, client, launch), ...unsetFields(entry, client)];
    if (fields.length === 0) return text;
    const path = [client.section, serverName];
    const edited = isToml(file)
      ? setToml(text, path, Object.fromEntries(fields))
      : fields.reduce((draft, [key, value]) => setJson(draft, [...path, key], value), text);
    return verified(file, edited, settings, client, { ...entry, ...Object.fromEntries(fields) });
  });
  return change.outcome === 'written' ? { ...change, message: client.nextStep } : change;
}

/** Removes the `dibs` server, and the file if nothing else is in it. A remote entry is the user's own, and stays. */
export function unwireClient(root: string, name: string): FileChange {
  const client = clientNamed(name);
  const file = fileOf(root, client);
  return editSettings(root, file, (text, settings) => {
    if (!(serverName in objectAt(file, settings, client.section)) || isRemote(entryIn(file, settings, client)))
      return text;
    const path = [client.section, serverName];
    const edited = isToml(file) ? removeToml(text, path) : removeJsonIfEmpty(removeJson(text, path), [client.section]);
    return verified(file, edited, settings, client, undefined);
  });
}

/** Whether a client would start this Dibs. Reads only, and never runs what the file names. */
export function checkClient(root: string, name: string, launch: Launch): WiringCheck {
  const client = clientNamed(name);
  const file = fileOf(root, client);
  const rebind = `dibs bind --client ${client.name}`;
  return checkSettings(root, file, (settings) => {
    const entry = entryIn(file, settings, client);
    if (Object.keys(entry).length === 0)
      return { state: 'missing', message: `${file} has no dibs server. Run ${rebind}.` };
    if (entry.enabled === false || entry.disabled === true) {
      return { state: 'disabled', message: `The dibs server is switched off in ${file}. Switch it on there.` };
    }
    const obstacle = client.switchedOffBy?.(settings);
    if (obstacle)
      return { state: 'disabled', message: `${obstacle} in ${file} shuts out the dibs server. Let it in there.` };
    if (isRemote(entry)) {
      return {
        state: 'outdated',
        message: `${file} names a remote server. To use the local one, remove that entry and run ${rebind}.`,
      };
    }
    if (differingFields(entry, client, launch, []).length === 0) {
      const cause = 'was written by an older Dibs, so agents get no worktree in which they may work';
      return { state: 'outdated', message: `${file} ${cause}. Run ${rebind}.` };
    }
    if (differingFields(entry, client, launch).length > 0) {
      return { state: 'outdated', message: `${file} starts something other than this Dibs. Run ${rebind}.` };
    }
    const unset = unsetFields(entry, client).map(([key]) => (key in entry ? `part of ${key}` : key));
    if (unset.length > 0)
      return { state: 'outdated', message: `The dibs server in ${file} lacks ${unset.join(', ')}. Run ${rebind}.` };
    const lost = isRunnable(launch.command, root)
      ? launch.args.find((arg) => isAbsolute(arg) && !existsSync(arg))
      : launch.command;
    if (lost !== undefined) {
      return {
        state: 'broken',
        message: `${file} needs ${quoted(lost)}, which cannot be run. Install Dibs again, then run ${rebind}.`,
      };
    }
    return { state: 'ok', message: `${client.title} starts Dibs from ${file}.` };
  });
}
