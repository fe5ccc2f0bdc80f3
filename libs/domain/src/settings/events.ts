import type { Settings } from '#contract/settings';
import { eventType } from '../model/events.js';
import { fieldsInWords } from '../model/words.js';

export const settingsEvents = {
  SettingsChanged: eventType<Partial<Settings>>({
    version: 2,
    // A gateway that knows no delivery would close work that has not landed.
    versionFor: ({ delivery = 'manual' }) => (delivery === 'manual' ? 1 : 2),
    words: (data) => `changed the settings: ${fieldsInWords(data)}`,
  }),
};
