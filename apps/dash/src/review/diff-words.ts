import { type DiffFile, diffLimits } from '#contract/operations/review';

const kinds: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'an executable file',
  '120000': 'a symbolic link',
  '160000': 'a submodule',
};

export const omissions: Record<NonNullable<DiffFile['omitted']>, string> = {
  binary: 'Not shown: it is binary.',
  'too-large': 'Not shown: the file, or its change, is too large.',
  'no-room': `Not shown: the diff had reached its limit of ${diffLimits.bytes / 1024} KiB, or of time.`,
};

export const pathOf = ({ before, after }: DiffFile): string => (after ?? before)!.path;

export const countLines = ({ hunks }: DiffFile, sign = ''): number =>
  hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);

/** Where every line ends so, it is said once. Where only some do, each is marked. */
export function isAllCrlf({ hunks }: DiffFile): boolean {
  const ended = hunks.flatMap(({ lines }) =>
    lines.filter((line, index) => !line.startsWith('\\') && !lines[index + 1]?.startsWith('\\')),
  );
  return ended.length > 0 && ended.every((line) => line.endsWith('\r'));
}

/** What the file's lines do not show. */
export function factsOf(file: DiffFile): string[] {
  const { before, after } = file;
  const { mode, encoding = 'UTF-8' } = (after ?? before)!;
  const kind = kinds[mode] ?? `mode ${mode}`;
  const wasOtherKind = before && before.mode !== mode;
  const wasOtherEncoding = before?.encoding && before.encoding !== encoding;
  return [
    !before && 'New',
    !after && 'Deleted',
    before && after && before.path !== after.path && `Renamed from ${madeVisible(before.path)}`,
    wasOtherKind ? `Now ${kind}` : mode !== '100644' && `Is ${kind}`,
    wasOtherEncoding ? `From ${before.encoding} to ${encoding}` : encoding !== 'UTF-8' && `Read as ${encoding}`,
    isAllCrlf(file) && 'CRLF line ends',
  ].filter((fact) => typeof fact === 'string');
}

/** Makes visible what would hide in code, or turn its direction: a reviewer must read what a compiler reads. */
export function madeVisible(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u115f\u1160\u3164\uffa0]/gu, (hidden) =>
    hidden === '\r' ? '⟨CR⟩' : `⟨U+${hidden.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
