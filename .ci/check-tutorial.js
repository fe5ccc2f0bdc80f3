// Runs the commands of a page in one shell, in an empty home, with the `dibs` that is on the PATH. It fails unless each
// succeeds and prints what the page shows. Usage: node check-tutorial.js PAGE
//
// - In a `console` block, each `$ ` line is a command and the rest is its output. A line `...` matches any lines.
// - An `sh` block must print nothing. After `<!-- not run -->` it is skipped.
// - `<!-- wait: COMMAND -->` stands for the reader's pause: it is repeated until it succeeds.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const timeoutMs = 180_000;
const endOfStep = '\u001e';

function stepsOf(page) {
  const parts = /^<!-- wait: (?<wait>[^\n]*) -->$|^(?<skip><!-- not run -->\s+)?```(?<kind>\w*)\n(?<text>.*?)^```$/gms;
  return [...page.matchAll(parts)].flatMap(({ groups: { wait, skip, kind, text } }) => {
    if (wait) return { command: `until ${wait}; do sleep 0.2; done`, shown: '' };
    if (skip) return [];
    if (kind === 'sh') return { command: text, shown: '' };
    if (kind !== 'console' || !text.startsWith('$ ')) throw new Error(`This block cannot be run:\n${text}`);
    const commands = text.split(/^\$ /m).slice(1);
    return commands.map((lines) => ({ command: lines.split('\n')[0], shown: lines.slice(lines.indexOf('\n')) }));
  });
}

/** Takes out what differs from one run to the next. */
const steady = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|\d+:\d\d:\d\d(\s[AP]M)?/g, 'TIME')
    .replace(/(?<=127\.0\.0\.1:)\d+|(?<=ports +)\d+ to \d+/g, 'PORT')
    .replace(/(?<=#signin=)\S+/g, 'CODE')
    .replace(/\(cli-\S+\)/g, '(SESSION)')
    .replace(/\b[0-9a-f]{12}\b/g, 'COMMIT')
    .replace(/ +/g, ' ')
    .trim();

function matches(shown, printed) {
  const literal = (line) => line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = steady(shown).split('\n');
  const pattern = lines.map((line) => (line === '...' ? '(.*\n)*' : `${literal(line)}\n`)).join('');
  return new RegExp(`^${pattern}$`).test(`${steady(printed)}\n`);
}

/** One output for each step that was begun. The shell ends at the first command that fails. */
function run(steps) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'dibs-tutorial-')));
  const env = { PATH: process.env.PATH, HOME: home, DIBS_SERVER_PORT: '0', BROWSER: 'true' };
  const options = { cwd: home, env, encoding: 'utf8', timeout: timeoutMs };
  const script = [
    'exec 2>&1',
    'git config --global user.name You',
    'git config --global user.email you@example.invalid',
    ...steps.map(({ command }) => `${command}\nprintf '${endOfStep}'`),
  ];
  const { stdout } = spawnSync('bash', ['-e', '-c', script.join('\n')], options);
  spawnSync('dibs', ['stop'], options);
  rmSync(home, { recursive: true, maxRetries: 5 });
  return stdout.replaceAll(home, '/home/you').split(endOfStep);
}

function fail(...lines) {
  console.error(lines.join('\n'));
  process.exit(1);
}

const page = process.argv[2];
const steps = stepsOf(readFileSync(page, 'utf8'));
if (steps.length === 0) fail(`${page} has no commands.`);
const outputs = run(steps);
for (const [index, { command, shown }] of steps.entries()) {
  const printed = outputs[index];
  if (index === outputs.length - 1) fail(`${page}: this failed, or did not end:`, command, 'It printed:', printed);
  if (!matches(shown, printed))
    fail(`${page}: for`, command, 'the page shows:', shown.trim(), 'but it printed:', printed);
}
console.log(`All ${steps.length} steps of ${page} print what the page shows.`);
