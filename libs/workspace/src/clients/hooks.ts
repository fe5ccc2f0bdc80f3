import { Refusal } from '#contract/refusal';
import { shellWords } from '../shell-words.js';
import { removeJson, removeJsonIfEmpty, setJson } from './json-text.js';
import { checkSettings, editSettings, isSettings, objectAt, parseSettings } from './settings-file.js';
import { claudeSettingsFile, geminiSettingsFile, type Launch, type Settings, type WiringPart } from './table.js';

/** A client's event, and the argument that `dibs hook` gets for it. */
interface Hook {
  file: string;
  event: string;
  argument: string;
  forTeams?: true;
  matcher?: string;
}

interface Installed {
  group: number;
  index: number;
  alone: boolean;
  command: string;
}

export const claudeHooks = hooksPart('Claude Code', 'claude', claudeSettingsFile, [
  { event: 'SessionStart', argument: 'session-start', matcher: 'startup|resume|clear|compact|fork' },
  { event: 'TeammateIdle', argument: 'teammate-idle', forTeams: true },
  { event: 'TaskCreated', argument: 'task-created', forTeams: true },
  { event: 'TaskCompleted', argument: 'task-completed', forTeams: true },
]);

/** Only a hook learns the id of Gemini CLI's conversation. */
export const geminiHooks = hooksPart('Gemini CLI', 'gemini', geminiSettingsFile, [
  { event: 'SessionStart', argument: 'session-start' },
]);

/** The option `teams` adds (true) or removes (false) the agent-team hooks. Left out, it keeps the user's earlier choice. */
function hooksPart(title: string, client: string, file: string, events: Omit<Hook, 'file'>[]): WiringPart {
  const hooks = events.map((event) => ({ ...event, file }));
  const rebind = `Run dibs bind --client ${client}.`;
  return {
    title: `${title} hooks`,
    wire: (root, launch, { teams } = {}) =>
      editSettings(root, file, (text, settings) =>
        hooks.reduce((draft, hook) => {
          const wanted = !hook.forTeams || (teams ?? findInstalled(settings, hook, launch) !== undefined);
          return wanted ? withHook(draft, hook, launch) : withoutHook(draft, hook, launch);
        }, text),
      ),
    unwire: (root, launch) =>
      editSettings(root, file, (text) => hooks.reduce((draft, hook) => withoutHook(draft, hook, launch), text)),
    check: (root, launch) =>
      checkSettings(root, file, (settings) => {
        const installed: string[] = [];
        for (const hook of hooks) {
          const found = findInstalled(settings, hook, launch);
          if (!found && hook.forTeams) continue;
          if (!found) return { state: 'missing', message: `${file} has no ${hook.event} hook for Dibs. ${rebind}` };
          if (found.command !== commandFor(hook, launch))
            return { state: 'outdated', message: `The ${hook.event} hook in ${file} starts another Dibs. ${rebind}` };
          installed.push(hook.event);
        }
        if (settings.disableAllHooks === true)
          return { state: 'disabled', message: `${file} sets disableAllHooks. Remove that setting.` };
        return { state: 'ok', message: `${title} calls Dibs on ${installed.join(', ')}.` };
      }),
  };
}

function commandFor({ argument }: Hook, { command, args }: Launch): string {
  return shellWords([command, ...args, 'hook', argument]);
}

/** Finds Dibs's command among the user's, also one that an installation elsewhere wrote. */
function findInstalled(settings: Settings, hook: Hook, launch: Launch): Installed | undefined {
  const groups = objectAt(hook.file, settings, 'hooks')[hook.event];
  if (groups === undefined) return undefined;
  if (!Array.isArray(groups)) {
    throw new Refusal(
      'INVALID',
      `"${hook.event}" in ${hook.file} is no list, so the file was left as it is. Mend it, then try again.`,
    );
  }
  const anyInstallation = new RegExp(
    `^[^;&|]*(\\bdibs|apps[\\\\/]cli[\\\\/]src[\\\\/]main\\.js)'? hook ${hook.argument}$`,
  );
  for (const [group, value] of (groups as unknown[]).entries()) {
    const handlers: unknown[] = isSettings(value) && Array.isArray(value.hooks) ? value.hooks : [];
    for (const [index, handler] of handlers.entries()) {
      const command = isSettings(handler) && typeof handler.command === 'string' ? handler.command : '';
      if (command === commandFor(hook, launch) || anyInstallation.test(command)) {
        return { group, index, alone: handlers.length === 1, command };
      }
    }
  }
  return undefined;
}

function withHook(text: string, hook: Hook, launch: Launch): string {
  const command = commandFor(hook, launch);
  const found = findInstalled(parseSettings(hook.file, text), hook, launch);
  if (found?.command === command) return text;
  const edited = found
    ? setJson(text, ['hooks', hook.event, found.group, 'hooks', found.index, 'command'], command)
    : setJson(text, ['hooks', hook.event, -1], { matcher: hook.matcher, hooks: [{ type: 'command', command }] });
  if (findInstalled(parseSettings(hook.file, edited), hook, launch)?.command === command) return edited;
  throw repeatedKeys(hook);
}

function withoutHook(text: string, hook: Hook, launch: Launch): string {
  const found = findInstalled(parseSettings(hook.file, text), hook, launch);
  if (!found) return text;
  const group = ['hooks', hook.event, found.group];
  const removed = removeJson(text, found.alone ? group : [...group, 'hooks', found.index]);
  if (removed === text) throw repeatedKeys(hook);
  return withoutHook(removeJsonIfEmpty(removeJsonIfEmpty(removed, ['hooks', hook.event]), ['hooks']), hook, launch);
}

function repeatedKeys({ file }: Hook): Refusal {
  return new Refusal('INVALID', `${file} repeats a key, so it was left as it is. Remove the repeat, then try again.`);
}
