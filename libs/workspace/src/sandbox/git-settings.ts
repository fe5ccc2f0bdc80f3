import { dirname, isAbsolute, join, resolve } from 'node:path';
import { git } from '../repository/git.js';
import { configHome, fromHome, userHome } from './user-folders.js';

/** Git's settings without the user's credentials, as the text of two files. */
export interface GitSettings {
  global: string;
  local: string;
  /** The files that had them, and those with credentials that they name. */
  files: string[];
  /** The words of the filters and drivers that git runs by itself, of which some may name a script in the checkout. */
  commandWords: string[];
}

const credential =
  /^(credential|sendemail|imap|gpg)\.|(extraheader|cookiefile|sslkey|sslcert|token|pass(word)?|secret|apikey|sshcommand|askpass)$/;
/** They describe the real git folder, or need what is outside. */
const outsideOnly =
  /^(include(if)?|maintenance)\.|^(core\.(worktree|bare|fsmonitor)|extensions\.(worktreeconfig|refstorage)|lfs\.storage)$|(gpgsign|signingkey|forcesignannotated)$/;
const runByGit =
  /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*(textconv|command|external)|core\.fsmonitor)$/;
const fileInCommand = /(?:--file|-i|IdentityFile)[ =]+(?:"([^"]+)"|'([^']+)'|(\S+))/g;

export const globalSettingsFile = (): string =>
  resolve(process.env.GIT_CONFIG_GLOBAL || join(userHome(), '.gitconfig'));

const withoutLogin = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/gi, '$1');
const inQuotes = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function settingText(key: string, value: string | undefined): string {
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(withoutLogin(key))!;
  const heading = subsection === undefined ? section : `${section} ${inQuotes(subsection)}`;
  return `[${heading}]\n${name}${value === undefined ? '' : ` = ${inQuotes(withoutLogin(value))}`}\n`;
}

function filesNamedBy(key: string, value: string, origin: string): string[] {
  if (/^include(if)?\./.test(key)) return [resolve(dirname(origin), fromHome(value))];
  if (/(cookiefile|sslkey|signingkey)$/.test(key)) return [fromHome(value)];
  if (!/^credential\.|sshcommand$/.test(key)) return [];
  return [...value.matchAll(fileInCommand)].map((match) => fromHome(match[1] ?? match[2] ?? match[3]!));
}

export async function readGitSettings(checkout: string): Promise<GitSettings> {
  const listing = await git(checkout, ['config', '--list', '-z', '--show-scope', '--show-origin']);
  const files = [join(userHome(), '.gitconfig'), join(configHome(), 'git', 'config')];
  const settings = { global: '', local: '', commandWords: [] as string[] };
  for (const [, scope, origin, key, value] of listing.matchAll(
    /(\w+)\0\w[\w ]*:([^\0]*)\0([^\n\0]+)(?:\n([^\0]*))?\0/g,
  )) {
    const file = resolve(checkout, origin!);
    files.push(...filesNamedBy(key!, value ?? '', file));
    if (runByGit.test(key!)) settings.commandWords.push(...(value?.match(/[^\s'";|&()]+/g) ?? []));
    if (scope === 'system' || scope === 'command') continue;
    files.push(file);
    if (!credential.test(key!) && !outsideOnly.test(key!))
      settings[scope === 'global' ? 'global' : 'local'] += settingText(key!, value);
  }
  files.push(...filesNamedBy('core.sshcommand', process.env.GIT_SSH_COMMAND ?? '', ''));
  return { ...settings, files: [...new Set(files)].filter((file) => isAbsolute(file) && !file.startsWith('/dev/')) };
}
