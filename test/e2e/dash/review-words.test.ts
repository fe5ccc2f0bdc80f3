import { expect, test } from '@jest/globals';
import { factsOf } from '../../../apps/dash/src/review/diff-words.js';
import { numbered } from '../../../apps/dash/src/review/hunks.js';
import { noteOf, without } from '../../../apps/dash/src/review/remarks.js';

const comment = (fields) => ({
  commit: 'a'.repeat(40),
  path: 'b.js',
  isRemoved: false,
  number: 10,
  code: '',
  text: 'Why?',
  ...fields,
});

test('comments become one note, in the order of the files, with names and code kept as text', () => {
  const comments = [
    comment({ code: '  say(`hi`)' }),
    comment({ number: 9, isRemoved: true }),
    comment({ path: 'a\n# b' }),
    comment({ number: 1, text: ' ' }),
  ];
  expect(noteOf({ summary: 'Nearly. ', comments }).split('\n\n')).toEqual([
    'Nearly.',
    ...['`a\\n# b:10`, in aaaaaaaaaaaa:', 'Why?'],
    ...['`b.js:9`, a line of the base that aaaaaaaaaaaa removes:', 'Why?'],
    ...['`b.js:10`, in aaaaaaaaaaaa:', '> `` say(`hi`) ``', 'Why?'],
  ]);
  expect(noteOf({ summary: ' ', comments: comments.slice(3) })).toBe('');
});

test('what is typed while a note is sent stays', () => {
  const sent = { summary: 'a', comments: [comment({}), comment({ number: 2 })] };
  const edited = comment({ number: 2, text: 'Why not?' });
  expect(without({ summary: 'ab', comments: [comment({}), edited] }, sent)).toEqual({
    summary: 'ab',
    comments: [edited],
  });
});

test('lines get their numbers, and what cannot be seen is spelled out', () => {
  const lines = [' a\tb', '-c', '\\ No newline at end of file', '+c\u200b', '+d'];
  expect(numbered({ oldStart: 4, newStart: 7, lines })).toMatchObject({
    content: '@@ -4,2 +7,3 @@',
    changes: [
      { content: 'a\tb', oldLineNumber: 4, newLineNumber: 7 },
      { content: 'c ⟨no line end⟩', lineNumber: 5 },
      { content: 'c⟨U+200B⟩', lineNumber: 8 },
      { content: 'd', lineNumber: 9 },
    ],
  });
  const hunks = [{ lines: ['-a\r', '+b', '\\ No newline at end of file'] }];
  const before = { path: 'a', mode: '100644', encoding: 'UTF-16' };
  expect(factsOf({ before, after: { path: 'b', mode: '100755', encoding: 'UTF-8' }, hunks })).toEqual([
    'Renamed from a',
    'Now an executable file',
    'From UTF-16 to UTF-8',
    'CRLF line ends',
  ]);
  expect(factsOf({ before, after: before, hunks: [{ lines: ['-a', '+a\r'] }] })).toEqual(['Read as UTF-16']);
});
