import { existsSync } from 'node:fs';
import { BlockList, isIP, isIPv6 } from 'node:net';
import { text } from 'node:stream/consumers';
import { currentFolder } from '#agent/home/bindings';
import {
  previewSettingsOf,
  type RepositoryPreviewSettings,
  saveMaxPreviews,
  savePreviewSettings,
} from '#agent/home/preview-settings';
import { quoted, Refusal } from '#contract/refusal';
import { PasswordMask } from '#runner/databases/password-mask';
import { parseTemplate } from '#runner/databases/template';
import { requireRepository } from '#workspace/repository/repository';
import { type OutputOptions, printResult } from '../terminal/output.js';

type ConfigFlags = OutputOptions & RepositoryPreviewSettings & { max?: number };

export async function config({ json, max, ...changes }: ConfigFlags): Promise<void> {
  const { mainCheckout } = await requireRepository(currentFolder());
  if (changes.database === '-') changes.database = await templateFromInput();
  if (changes.database?.trim()) changes.database = checkedTemplate(changes.database.trim());
  if (changes.host && !/^[\w.-]+$/.test(changes.host) && !isIP(changes.host))
    throw new Refusal('INVALID', `${quoted(changes.host)} is no address to listen on. Write it like 192.168.1.20.`);
  const entries = Object.entries(changes).map(([name, value]) => [name, String(value).trim() ? value : undefined]);
  if (entries.length > 0) await savePreviewSettings(mainCheckout, Object.fromEntries(entries) as typeof changes);
  if (max !== undefined) await saveMaxPreviews(max);

  const { start, setup, database, onHandover = false, ...bounds } = previewSettingsOf(mainCheckout);
  const shownDatabase = database && new PasswordMask(database).hide(database);
  const settings = {
    start: start ?? null,
    setup: setup ?? null,
    database: shownDatabase ?? null,
    onHandover,
    ...bounds,
  };
  const warnings = [
    onHandover && !start && 'No preview can start until you give --start.',
    !isLoopback(bounds.host) &&
      `Previews have no login. Whoever can reach ${bounds.host} can use them and read their data.`,
  ].filter((warning) => warning !== false);
  const flagOf = (name: string): string => name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  printResult({ json }, { settings, warnings }, () =>
    Object.entries(settings)
      .map(([name, value]) => `${flagOf(name).padEnd(14)} ${value ?? '(none)'}`)
      .join('\n'),
  );
}

async function templateFromInput(): Promise<string> {
  const input = (await text(process.stdin)).trim();
  if (/^[^\p{Cc}]+$/u.test(input)) return input;
  throw new Refusal('INVALID', "Standard input must hold the template's URL, as one line of UTF-8 and nothing else.");
}

/** A relative path is the user's, from the folder that they are in. */
function checkedTemplate(setting: string): string {
  const template = parseTemplate(setting, currentFolder());
  if (template.kind === 'postgres') return setting;
  if (existsSync(template.file)) return template.urlOf(template.file);
  throw new Refusal('NOT_FOUND', `There is no file ${template.file}. Name a SQLite file, or a PostgreSQL URL.`);
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return host === 'localhost' || loopback.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}
