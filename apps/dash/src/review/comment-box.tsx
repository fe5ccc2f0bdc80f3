import type { ReactNode } from 'react';
import { keyOf, type Line, type LineComment, lineInWords } from './remarks.js';
import { useRemarks } from './use-remarks.js';

export const boxId = (line: Line): string => `comment-${encodeURIComponent(keyOf(line))}`;

/** There is nothing to save: it is part of the remarks from its first letter. */
export function CommentBox({ line }: { line: Line }): ReactNode {
  const [{ comments }, change] = useRemarks();
  const isThis = (comment: LineComment): boolean => keyOf(comment) === keyOf(line);
  const edit = (editing: (all: LineComment[]) => LineComment[]): void =>
    change((remarks) => ({ ...remarks, comments: editing(remarks.comments) }));
  return (
    <div className="comment-box">
      <textarea
        id={boxId(line)}
        aria-label={`Your comment on ${lineInWords(line)}`}
        placeholder="What should change here?"
        rows={2}
        value={comments.find(isThis)?.text ?? ''}
        onChange={({ target }) => edit((all) => all.map((one) => (isThis(one) ? { ...one, text: target.value } : one)))}
      />
      <button type="button" className="quiet" onClick={() => edit((all) => all.filter((one) => !isThis(one)))}>
        Discard
      </button>
    </div>
  );
}
