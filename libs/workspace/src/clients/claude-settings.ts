import { Refusal } from '#contract/refusal';
import { removeJson, removeJsonIfEmpty, setJson } from './json-text.js';
import { checkSettings, editSettings, objectAt, parseSettings } from './settings-file.js';
import { claudeSettingsFile as file, type Settings, type WiringCheck, type WiringPart } from './table.js';

const allowRule = 'mcp__dibs';
/** The user's own, which Dibs only reads. */
const localFile = '.claude/settings.local.json';
/** Without it Claude Code has no task list, and so never runs the task hooks. */
const taskListVariable = 'CLAUDE_CODE_ENABLE_TODO_TOOLS';

/** Lets Claude Code call Dibs's tools without asking, and gives an agent team its task list. */
export const claudeSettings: WiringPart = {
  title: 'Claude Code permissions',
  wire: (root, _launch, { teams } = {}) =>
    editSettings(root, file, (text) => {
      const allowed = withRule(text);
      return (teams ?? hasTaskHook(text)) ? withTaskList(allowed) : withoutTaskList(allowed);
    }),
  unwire: (root) => editSettings(root, file, (text) => withoutTaskList(withoutRule(text))),
  check: (root) =>
    [file, localFile].map((each) => checkShutOut(root, each)).find(({ state }) => state === 'disabled') ??
    checkSettings(root, file, (settings) => {
      const rebind = 'Run dibs bind --client claude.';
      if (!allowedIn(settings).includes(allowRule))
        return { state: 'missing', message: `${file} does not allow Dibs's tools. ${rebind}` };
      const text = JSON.stringify(settings);
      if (hasTaskHook(text) && taskListIn(text) === undefined)
        return {
          state: 'outdated',
          message: `${file} lacks ${taskListVariable}, which the task hooks need. ${rebind}`,
        };
      return { state: 'ok', message: "Claude Code may call Dibs's tools without asking." };
    }),
};

function checkShutOut(root: string, path: string): WiringCheck {
  return checkSettings(root, path, (settings) => {
    const holds = (list: unknown, item: string): boolean => Array.isArray(list) && list.includes(item);
    const isDenied = holds(objectAt(path, settings, 'permissions').deny, allowRule);
    if (!isDenied && !holds(settings.disabledMcpjsonServers, 'dibs')) return { state: 'ok', message: '' };
    const list = isDenied ? 'permissions.deny' : 'disabledMcpjsonServers';
    return { state: 'disabled', message: `${list} in ${path} shuts out the dibs server. Take it off that list.` };
  });
}

function allowedIn(settings: Settings): unknown[] {
  const { allow = [] } = objectAt(file, settings, 'permissions');
  if (Array.isArray(allow)) return allow;
  throw new Refusal(
    'INVALID',
    `"allow" in ${file} is no list, so the file was left as it is. Mend it, then try again.`,
  );
}

function withRule(text: string): string {
  const hasRule = (draft: string): boolean => allowedIn(parseSettings(file, draft)).includes(allowRule);
  if (hasRule(text)) return text;
  const edited = setJson(text, ['permissions', 'allow', -1], allowRule);
  if (hasRule(edited)) return edited;
  throw new Refusal('INVALID', `${file} repeats a key, so it was left as it is. Remove the repeat, then try again.`);
}

function withoutRule(text: string): string {
  const index = allowedIn(parseSettings(file, text)).indexOf(allowRule);
  if (index < 0) return text;
  const removed = removeJson(text, ['permissions', 'allow', index]);
  return removeJsonIfEmpty(removeJsonIfEmpty(removed, ['permissions', 'allow']), ['permissions']);
}

const taskListIn = (text: string): unknown => objectAt(file, parseSettings(file, text), 'env')[taskListVariable];

const hasTaskHook = (text: string): boolean => text.includes(' hook task-created');

function withTaskList(text: string): string {
  return taskListIn(text) === undefined ? setJson(text, ['env', taskListVariable], '1') : text;
}

/** Only beside Dibs's own task hook is the variable Dibs's. */
function withoutTaskList(text: string): string {
  if (taskListIn(text) !== '1' || !hasTaskHook(text)) return text;
  return removeJsonIfEmpty(removeJson(text, ['env', taskListVariable]), ['env']);
}
