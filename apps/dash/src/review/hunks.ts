import type { ChangeData, HunkData } from 'react-diff-view';
import type { DiffHunk } from '#contract/operations/review';
import { madeVisible } from './diff-words.js';

/** In the shape that the library draws, with each line's numbers. */
export function numbered({ oldStart, newStart, lines }: DiffHunk, hidesCr = false): HunkData {
  let oldLineNumber = oldStart;
  let newLineNumber = newStart;
  const changes = lines.flatMap((line, index): ChangeData | [] => {
    const code = hidesCr ? line.slice(1).replace(/\r$/, '') : line.slice(1);
    const content = madeVisible(code) + (lines[index + 1]?.startsWith('\\') ? ' ⟨no line end⟩' : '');
    switch (line[0]) {
      case '+':
        return { type: 'insert', isInsert: true, content, lineNumber: newLineNumber++ };
      case '-':
        return { type: 'delete', isDelete: true, content, lineNumber: oldLineNumber++ };
      case ' ':
        return {
          type: 'normal',
          isNormal: true,
          content,
          oldLineNumber: oldLineNumber++,
          newLineNumber: newLineNumber++,
        };
      default:
        return [];
    }
  });
  const sizes = { oldLines: oldLineNumber - oldStart, newLines: newLineNumber - newStart };
  return {
    content: `@@ -${oldStart},${sizes.oldLines} +${newStart},${sizes.newLines} @@`,
    oldStart,
    newStart,
    ...sizes,
    changes,
  };
}
