import { issueEventType } from '../model/events.js';
import { showAsComment } from '../model/issue.js';
import { quote } from '../model/words.js';

export const commentEvents = {
  CommentAdded: issueEventType<{ body: string; author?: string; writtenAt?: string; byPerson?: true }>({
    version: 1,
    texts: ['body'],
    words: ({ body }) => `commented: ${quote(body)}`,
    feedback: ({ byPerson }) => byPerson && 'comment',
    evolve: showAsComment,
  }),
};
