// A trace is a list of changes. Each has its `files`, and `clashes`: pairs of an earlier change and a file, where it
// edited lines that the earlier one wrote, or the lines next to them.
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { defaultSettings } from '#contract/settings';
import { seededRandom } from '../../support/seeded-random.js';

export const [issueCount, fileCount, regionsPerFile] = [200, 300, 4];
const maxFiles = 40;
const commitsRead = 5 * issueCount;
const lockFiles = defaultSettings.overlapIgnore.map((glob) => basename(glob));

export const pathOf = (file) => `src/module-${file % 20}/file-${file}.txt`;

/** Files are picked by Zipf's law, so that a few are in many changes. Most changes are small. */
export function backlogOf(seed) {
  const random = seededRandom(seed);
  const pickFile = () => Math.floor((fileCount + 1) ** random()) - 1;
  return Array.from({ length: issueCount }, () => {
    const files = new Set([pickFile()]);
    while (random() < 0.55) files.add(pickFile());
    const edits = [...files].map((file) => ({
      path: pathOf(file),
      line: 10 * Math.floor(random() * regionsPerFile),
      isUndeclared: random() < 1 / 3,
    }));
    return { edits, minutes: 10 + 30 * random() };
  });
}

export function syntheticTrace(seed) {
  const changes = backlogOf(seed);
  return changes.map(({ edits }, index) => ({
    files: edits.map(({ path }) => path),
    clashes: edits.flatMap(({ path, line }) =>
      changes
        .slice(0, index)
        .flatMap((other, earlier) =>
          other.edits.some((edit) => edit.path === path && edit.line === line) ? [[earlier, path]] : [],
        ),
    ),
  }));
}

const isCounted = (file) => !lockFiles.includes(basename(file)) && !/^(\.beads|backlog|\.backlog)\//.test(file);
const isKept = (files) => files.length > 0 && files.length <= maxFiles;

/** The latest changes on the line of first parents that leads to HEAD. */
export function traceOfRepository(folder) {
  const commits = (count, ...format) =>
    execFileSync(
      'git',
      [
        '-c',
        'core.quotePath=false',
        // The first commit of a shallow clone would seem to write every line.
        '-c',
        'log.showRoot=false',
        'log',
        '--first-parent',
        '-m',
        '--no-renames',
        '--no-color',
        '--no-ext-diff',
        '--format=%x00',
        `-${count}`,
        ...format,
      ],
      { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 29 },
    )
      .split(/^\0$/m)
      .slice(1);
  const kept = commits(commitsRead, '--name-only').flatMap((text, age) =>
    isKept(text.split('\n').filter(Boolean).filter(isCounted)) ? [age] : [],
  );
  if (kept.length === 0) return [];

  const trace = [];
  /** For each file, the change that wrote each line. Changes that are left out still move lines. */
  const writers = new Map();
  for (const patch of commits(kept.slice(0, issueCount).at(-1) + 1, '--patch', '-U0', '--no-prefix').reverse()) {
    const diffs = diffsOf(patch).filter(({ file }) => isCounted(file));
    // A file that becomes a link has two diffs.
    const files = [...new Set(diffs.map(({ file }) => file))];
    const writer = isKept(files) ? trace.length : undefined;
    const clashes = diffs.flatMap(({ file, hunks }) => {
      const { lines, neighbours } = edited(writers.get(file) ?? [], hunks, writer);
      writers.set(file, lines);
      return neighbours.map((earlier) => [earlier, file]);
    });
    if (writer !== undefined) trace.push({ files, clashes });
  }
  return trace;
}

/** It looks for `\n`, since `^` would also match after a carriage return within a line. */
function diffsOf(patch) {
  return patch
    .split('\ndiff --git ')
    .slice(1)
    .map((diff) => ({
      // The first line names the file twice.
      file: diff.slice(0, (diff.indexOf('\n') - 1) / 2),
      hunks: [...diff.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)].map(
        ([, line, removed = 1, added = 1]) => ({
          // A hunk that removes nothing names the line before it.
          start: Number(line) - Math.min(removed, 1),
          removed: Number(removed),
          added: Number(added),
        }),
      ),
    }));
}

function edited(before, hunks, writer) {
  const near = hunks.flatMap(({ start, removed }) => before.slice(Math.max(0, start - 1), start + removed + 1));
  let lines = [...before];
  for (const { start, removed, added } of hunks.toReversed()) {
    lines.length = Math.max(lines.length, start);
    lines = lines.slice(0, start).concat(Array(added).fill(writer), lines.slice(start + removed));
  }
  return { lines, neighbours: [...new Set(near)].filter((earlier) => earlier !== undefined) };
}
