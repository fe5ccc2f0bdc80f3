import 'react-diff-view/style/index.css';
import { memo, type ReactNode, useMemo, useState } from 'react';
import { type ChangeData, Decoration, Diff, getChangeKey, type GutterOptions, Hunk } from 'react-diff-view';
import { flushSync } from 'react-dom';
import type { DiffFile } from '#contract/operations/review';
import { boxId, CommentBox } from './comment-box.js';
import { countLines, factsOf, isAllCrlf, omissions, pathOf, madeVisible } from './diff-words.js';
import { numbered } from './hunks.js';
import { keyOf, type Line, lineInWords } from './remarks.js';
import type { ChangeRemarks } from './use-remarks.js';

interface FileProps {
  commit: string;
  file: DiffFile;
  startsOpen: boolean;
  /** The keys of its lines that have a comment, one a line. As text, so that typing draws no file again. */
  commented: string;
  /** Absent for a reader who may not comment. */
  change?: ChangeRemarks;
}

export const FileDiff = memo(function FileDiff(props: FileProps): ReactNode {
  const { file, startsOpen, commented } = props;
  const [isOpen, setOpen] = useState(startsOpen || commented !== '');
  const hasLines = file.hunks.length > 0;
  const head = (
    <>
      <code>{madeVisible(pathOf(file))}</code>
      <span className="muted">{factsOf(file).join(' · ')}</span>
      {file.omitted && <span className="omitted">{omissions[file.omitted]}</span>}
      {hasLines && <LineCounts files={[file]} />}
    </>
  );
  if (!hasLines) return <div className="panel file-head">{head}</div>;
  return (
    <details className="panel file" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="file-head">{head}</summary>
      {isOpen && <Lines {...props} />}
    </details>
  );
});

export function LineCounts({ files }: { files: DiffFile[] }): ReactNode {
  const count = (sign: string): string => files.reduce((sum, file) => sum + countLines(file, sign), 0).toLocaleString();
  return (
    <span className="line-counts">
      <ins>+{count('+')}</ins> <del>−{count('-')}</del>
    </span>
  );
}

function Lines({ commit, file, commented, change }: FileProps): ReactNode {
  const hunks = useMemo(() => {
    const hidesCr = isAllCrlf(file);
    return file.hunks.map((hunk) => numbered(hunk, hidesCr));
  }, [file]);
  const lineOf = (row: ChangeData): Line => ({
    commit,
    path: row.type === 'delete' ? (file.before ?? file.after)!.path : pathOf(file),
    isRemoved: row.type === 'delete',
    number: row.type === 'normal' ? row.newLineNumber : row.lineNumber,
  });
  const keys = new Set(commented.split('\n'));
  const boxes = hunks
    .flatMap(({ changes }) => changes.filter((row) => keys.has(keyOf(lineOf(row)))))
    .map((row) => [getChangeKey(row), <CommentBox line={lineOf(row)} />] as const);

  const comment = (row: ChangeData): void => {
    const line = lineOf(row);
    const added = { ...line, code: row.content, text: '' };
    if (!keys.has(keyOf(line))) flushSync(() => change!((all) => ({ ...all, comments: [...all.comments, added] })));
    document.getElementById(boxId(line))!.focus();
  };
  const gutter = ({ change: row, side, renderDefault }: GutterOptions): ReactNode =>
    change && (side === 'old') === (row.type === 'delete') ? (
      <button aria-label={`Comment on ${lineInWords(lineOf(row))}`} onClick={() => comment(row)}>
        {renderDefault()}
      </button>
    ) : (
      renderDefault()
    );

  return (
    <Diff viewType="unified" diffType="modify" hunks={hunks} widgets={Object.fromEntries(boxes)} renderGutter={gutter}>
      {() =>
        hunks.flatMap((hunk, index) => [
          <Decoration key={`head ${index}`}>{hunk.content}</Decoration>,
          <Hunk key={index} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}
