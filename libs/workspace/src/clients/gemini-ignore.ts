import { rmSync } from 'node:fs';
import { confinedPath, explainFailure, type FileChange, readIfPresent, replaceFile } from '../files.js';
import { editBlock } from './line-block.js';
import { agentWorktreesFolder, geminiIgnoreFile as file, type WiringPart } from './table.js';

const patterns = [`!**/${agentWorktreesFolder}/`, `!**/${agentWorktreesFolder}/*`];

/** Gemini CLI's file tools do not read what git ignores, and git ignores the worktrees. */
export const geminiIgnore: WiringPart = {
  title: 'Gemini CLI file access',
  wire: (root) => setPatterns(root, patterns),
  unwire: (root) => setPatterns(root, []),
  check: (root) => {
    try {
      const lines = (readIfPresent(confinedPath(root, file), 'latin1') ?? '').split(/\r?\n/);
      return patterns.every((pattern) => lines.includes(pattern))
        ? { file, state: 'ok', message: 'Gemini CLI may read the worktrees.' }
        : { file, state: 'missing', message: 'Gemini CLI may not read the worktrees. Run dibs bind --client gemini.' };
    } catch (error) {
      return { file, state: 'broken', message: explainFailure(file, error) };
    }
  },
};

function setPatterns(root: string, lines: string[]): FileChange {
  try {
    const path = confinedPath(root, file);
    const before = readIfPresent(path, 'latin1') ?? '';
    if (before.includes('\0'))
      return {
        file,
        outcome: 'skipped',
        message: `${file} is not UTF-8, so it was left as it is. Convert it, then try again.`,
      };
    const after = editBlock(before, 'dibs bind', () => lines);
    if (after === before) return { file, outcome: 'unchanged' };
    if (after === '') rmSync(path);
    else replaceFile(path, Buffer.from(after, 'latin1'));
    return { file, outcome: after === '' ? 'removed' : 'written' };
  } catch (error) {
    return { file, outcome: 'skipped', message: explainFailure(file, error) };
  }
}
