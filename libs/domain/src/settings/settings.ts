import type { Arguments } from '#contract/operations';
import type { Settings } from '#contract/settings';
import { actorOf } from '../model/caller.js';
import { normalizePaths } from '../model/paths.js';
import type { DecisionContext } from '../project/context.js';

const emptySettings = { reviewLimit: null, overlapIgnore: [], rules: '', dashUrl: null };

export function changeSettings(
  { project, caller }: DecisionContext,
  { clear = [], ...sent }: Arguments<'change_settings'>,
): { settings: Settings } {
  const data: Partial<Settings> = { ...Object.fromEntries(clear.map((name) => [name, emptySettings[name]])), ...sent };
  if (sent.overlapIgnore) data.overlapIgnore = normalizePaths(sent.overlapIgnore, 'overlapIgnore');
  if (Object.keys(data).length > 0)
    project.record(`settings-${project.prefix}`, { type: 'SettingsChanged', data }, actorOf(caller));
  return { settings: project.settings };
}
