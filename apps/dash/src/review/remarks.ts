/** A line of a commit's diff. A removed line has its number in the base, and any other its number in the commit. */
export interface Line {
  commit: string;
  path: string;
  isRemoved: boolean;
  number: number;
}

export interface LineComment extends Line {
  code: string;
  text: string;
}

/** What a reviewer has written and not yet sent. */
export interface Remarks {
  summary: string;
  comments: LineComment[];
}

export const noRemarks: Remarks = { summary: '', comments: [] };

const quotedCharacters = 200;

export const keyOf = ({ commit, path, isRemoved, number }: Line): string =>
  JSON.stringify([commit, path, isRemoved, number]);

export const lineInWords = ({ path, isRemoved, number }: Line): string =>
  `${isRemoved ? 'removed line' : 'line'} ${number} of ${path}`;

export const writtenComments = ({ comments }: Remarks): LineComment[] =>
  comments.filter(({ text }) => text.trim() !== '');

/** As one note in Markdown, which an agent can follow without the diff. Empty if nothing was written. */
export function noteOf(remarks: Remarks): string {
  const inOrder = writtenComments(remarks).sort((a, b) => a.path.localeCompare(b.path) || a.number - b.number);
  return [remarks.summary.trim(), ...inOrder.map(commentInWords)].filter(Boolean).join('\n\n');
}

function commentInWords({ commit, path, isRemoved, number, code, text }: LineComment): string {
  const where = isRemoved ? `a line of the base that ${commit.slice(0, 12)} removes` : `in ${commit.slice(0, 12)}`;
  const quoted = [...code.trim()].slice(0, quotedCharacters).join('');
  return [`${asCode(`${path}:${number}`)}, ${where}:`, quoted && `> ${asCode(quoted)}`, text.trim()]
    .filter(Boolean)
    .join('\n\n');
}

function asCode(text: string): string {
  const oneLine = text.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
  const longest = Math.max(0, ...(oneLine.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return longest === 0 ? fence + oneLine + fence : `${fence} ${oneLine} ${fence}`;
}

/** What is left once `sent` has gone: anything that was typed meanwhile. */
export function without(remarks: Remarks, sent: Remarks): Remarks {
  const wasSent = (comment: LineComment): boolean =>
    sent.comments.some((one) => keyOf(one) === keyOf(comment) && one.text === comment.text);
  return {
    summary: remarks.summary === sent.summary ? '' : remarks.summary,
    comments: remarks.comments.filter((comment) => !wasSent(comment)),
  };
}
