import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type DiffFile, diffLimits, type OpenHandover, type SuppliedDiff } from '#contract/operations/review';
import { call } from '../gateway/api.js';
import { Copyable } from '../parts/copyable.js';
import { Loaded, Section } from '../parts/page.js';
import { Ago, serverNow } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';
import { countLines, pathOf } from './diff-words.js';
import { FileDiff, LineCounts } from './file-diff.js';
import { keyOf } from './remarks.js';
import { useRemarks } from './use-remarks.js';

/** Beyond so many, the largest files start folded, so that a large diff opens at once. */
const linesUnfolded = 1500;
/** A diff follows its handover within this time, and no event announces it. */
const uploadMs = 30_000;

/** That of the handover, or with none the issue's last. Once it has come it stays, whatever is handed over later. */
export function useDiff(identifier: string, handover: OpenHandover | null): UseQueryResult<SuppliedDiff | null> {
  const { project } = useViewer();
  const commit = handover?.commit;
  const isDue = (): boolean => handover !== null && serverNow() < Date.parse(handover.at) + uploadMs;
  return useQuery({
    queryKey: ['diff', project, identifier, commit, handover?.at],
    queryFn: async () => (commit === null ? null : (await call(project, 'get_diff', { identifier, commit })).diff),
    refetchInterval: ({ state }) => !state.data && (isDue() ? 1000 : uploadMs),
    refetchOnReconnect: false,
  });
}

export function Changes({
  answer,
  commit,
}: {
  answer: UseQueryResult<SuppliedDiff | null>;
  commit?: string | null;
}): ReactNode {
  const files = answer.data?.files;
  return (
    <Section
      title="Changes"
      aside={
        files && (
          <>
            {counted(files.length + answer.data!.moreFiles, 'file')} <LineCounts files={files} />
          </>
        )
      }
    >
      <Loaded answer={answer}>{(diff) => (diff ? <Files diff={diff} /> : <NoDiff commit={commit} />)}</Loaded>
    </Section>
  );
}

function toUnfold(files: DiffFile[]): Set<DiffFile> {
  let lines = 0;
  const smallestFirst = files.toSorted((a, b) => countLines(a) - countLines(b));
  return new Set(smallestFirst.filter((file) => (lines += countLines(file)) <= linesUnfolded));
}

function NoDiff({ commit }: { commit?: string | null }): ReactNode {
  if (!commit) return <p className="note">No commit is handed over, so there is no diff to show.</p>;
  return (
    <>
      <p className="note">
        There is no diff of this commit here. Its author's machine has not uploaded one, or it has made room for newer
        ones. Read the commit in a clone:
      </p>
      {/^[0-9a-f]+$/.test(commit) && <Copyable text={`git log --patch ${commit}`} />}
    </>
  );
}

function Files({ diff }: { diff: SuppliedDiff }): ReactNode {
  const { commit, base, forkCommit, files, moreFiles, by, machine, at, isMasked } = diff;
  const { mayWrite } = useViewer();
  const [{ comments }, change] = useRemarks();
  const commentedIn = (file: DiffFile): string =>
    comments.flatMap((one) => ([file.before?.path, file.after?.path].includes(one.path) ? keyOf(one) : [])).join('\n');
  const cut = files.filter(({ omitted }) => omitted).length + moreFiles;
  const unfolded = toUnfold(files);
  return (
    <>
      <p className="muted">
        Against <bdi>{base}</bdi>. Supplied by <bdi>{by}</bdi>
        {machine && (
          <>
            {' '}
            from <bdi>{machine}</bdi>
          </>
        )}
        , <Ago at={at} />. The server has no repository, and cannot check it.
        {mayWrite && " Press a line's number to comment."}
      </p>
      {cut > 0 && (
        <p className="note omitted">
          The contents of {counted(cut, 'file')} are not shown. The command at the end shows all.
        </p>
      )}
      {isMasked && <p className="note omitted">It holds what looks like a secret, which is shown as [masked].</p>}
      {files.length + moreFiles === 0 && <p className="note">It changes nothing that the base lacked.</p>}
      {files.map((file, index) => (
        <FileDiff
          key={`${commit} ${index} ${pathOf(file)}`}
          commit={commit}
          file={file}
          startsOpen={unfolded.has(file)}
          commented={commentedIn(file)}
          change={mayWrite ? change : undefined}
        />
      ))}
      {moreFiles > 0 && (
        <p className="note omitted">
          Not listed: {counted(moreFiles, 'more file')}. A diff names at most {diffLimits.files}.
        </p>
      )}
      {/^[0-9a-f]+$/.test(commit) && <Copyable text={`git diff ${forkCommit.slice(0, 12)} ${commit.slice(0, 12)}`} />}
    </>
  );
}
