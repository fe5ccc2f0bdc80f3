import type { Settings } from '#contract/settings';
import { eventType } from '../model/events.js';
import { type Featured, FeatureState } from '../model/issue.js';
import { fieldsInWords } from '../model/words.js';

const deliveryVersions: Record<Settings['delivery'], number> = { manual: 1, land: 2, pr: 3 };
const hasChosenApproval = new FeatureState('hasChosenApproval', false);

export const settingsEvents = {
  SettingsChanged: eventType<Partial<Settings>>({
    version: 4,
    // A gateway that knows no delivery would close work that has not landed, and one that knows no `pr` would land it.
    // One that knows no schedule would hand work out in another order than the other gateways.
    versionFor: ({ delivery = 'manual', schedule }) => (schedule === 'throughput' ? 4 : deliveryVersions[delivery]),
    words: (data) => `changed the settings: ${fieldsInWords(data)}`,
  }),
};

/** For the project's fold. Until someone chooses it, `mergeApproval` has the default of the project's delivery. */
export function settingsAfter(project: Featured & { settings: Settings }, changes: Partial<Settings>): Settings {
  const settings = { ...project.settings, ...changes };
  if (changes.mergeApproval !== undefined) hasChosenApproval.set(project, true);
  if (hasChosenApproval.of(project)) return settings;
  return { ...settings, mergeApproval: settings.delivery === 'pr' ? 'person' : 'auto' };
}
