// Writes docs/reference.md from the code. With --check, it fails if the page is stale instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { format } from 'prettier';
import { commandParts } from './reference/commands.js';
import { contractParts } from './reference/contract.js';
import { operationParts } from './reference/operations.js';

const page = new URL('../docs/reference.md', import.meta.url);
const parts = Object.entries({ ...commandParts, ...contractParts, ...operationParts });
const text = await format(
  [
    '# Reference',
    '`npm run docs` generates this page from the code.',
    parts.map(([title]) => `- [${title}](#${title.toLowerCase().replaceAll(' ', '-')})`).join('\n'),
    ...parts.flatMap(([title, blocks]) => [`## ${title}`, ...blocks]),
  ].join('\n\n'),
  { parser: 'markdown' },
);

if (!process.argv.includes('--check')) writeFileSync(page, text);
else if (readFileSync(page, 'utf8') !== text) {
  console.error('docs/reference.md is stale. Run `npm run docs`.');
  process.exitCode = 1;
}
