import type { Settings } from '#contract/settings';
import { eventType } from '../model/events.js';
import { fieldsInWords } from '../model/words.js';

export const settingsEvents = {
  SettingsChanged: eventType<Partial<Settings>>({
    version: 1,
    words: (data) => `changed the settings: ${fieldsInWords(data)}`,
  }),
};
