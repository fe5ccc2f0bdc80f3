import { eventType, issueEventType } from '../model/events.js';

export const importedIssueEvents = {
  ImportChanged: issueEventType<{ importId: string | null }>({
    version: 1,
    words: ({ importId }) =>
      importId === null ? 'freed it from its unfinished import' : `took it into the import ${importId}`,
    evolve(issue, { data }) {
      issue.importId = data.importId;
    },
  }),
};

export const importEvents = {
  ImportFinished: eventType<{ importId: string }>({
    version: 1,
    words: ({ importId }) => `finished the import ${importId}`,
  }),
};
