import { expect, test } from '@jest/globals';
import { composeRules, withWorktreeStep } from './rules.js';

test('a new worktree step keeps all that follows the old one', () => {
  expect(withWorktreeStep(composeRules('Old', 'Finish', 'Be kind'), 'New')).toBe(
    composeRules('New', 'Finish', 'Be kind'),
  );
  expect(withWorktreeStep('Old', 'New')).toBe('New');
  for (const text of ['Be kind', 'Be kind\n\nHow to finish:\nQuietly']) {
    const released = `\n\nStanding rules of this project:\n${text}`;
    expect(withWorktreeStep(`Old${released}`, 'New')).toBe(`New${released}`);
  }
});
