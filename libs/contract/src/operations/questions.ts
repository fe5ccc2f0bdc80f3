import { z } from 'zod';
import { claimToken, identifier, listOf, note, textOfCharacters } from '../fields.js';
import { command } from '../operation.js';
import type { Cuttable, IssueSummary } from '../results.js';

export const questionLimits = { options: 10, optionCharacters: 200 } as const;

const option = textOfCharacters(questionLimits.optionCharacters).refine(
  (text) => text.trim() !== '',
  'is blank; write one',
);

export const questionOperations = {
  ask_person: command<Cuttable & { issue: IssueSummary; next?: string }>()({
    description:
      'Asks what only a person can decide. Commit and checkpoint first: your claim ends, and the next grant has the answer.',
    input: {
      identifier,
      question: note,
      options: listOf(option, questionLimits.options).optional(),
      claimToken: claimToken.optional(),
    },
    access: 'worker',
    tool: true,
  }),
  answer_question: command<Cuttable & { issue: IssueSummary }>()({
    description: "Answers an issue's open question, and returns the issue to the queue, in the asker's lane.",
    input: {
      identifier,
      answer: note,
      questionId: z.int().min(1).optional().describe('Refuse if this is no longer the open question'),
    },
    access: 'person',
  }),
};
