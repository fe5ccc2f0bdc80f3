/** What draws nothing, or a blank that is no space: controls, formats, tags, selectors, fillers and private use. */
const invisible = /(?![\n\t])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** A fenced block or a span of code, in which a forge shows a comment, or else a comment, closed or not. */
const codeOrComment = /^ {0,3}(```|~~~)[^]*?(?:^ {0,3}\1|$(?![^]))|`[^`\n]*`|(<!--[^]*?(?:-->|$(?![^])))/gm;

const withPlainBreaks = (text: string): string => text.replace(/\r\n?|[\u2028\u2029]/g, '\n');
const withoutComments = (text: string): string =>
  text.replace(codeOrComment, (found, _fence, comment) => (comment === undefined ? found : ''));

/**
 * A text without what its reader would miss. The rest is shown to an approver as source, never as rendered Markdown,
 * so other ways to hide something on a page hide nothing there.
 */
export function visibleText(text: string): { text: string; hadHiddenText: boolean } {
  const plain = withPlainBreaks(text);
  const shown = withoutComments(plain.replace(invisible, ''));
  // Enough blank lines would scroll what comes before them off a terminal.
  const lines = shown.split('\n').map((line) => (line.trim() === '' ? '' : line));
  const compact = lines.join('\n').replace(/\n{4,}/g, '\n\n\n');
  return { text: compact.replace(/^\n+/, '').trimEnd(), hadHiddenText: shown !== plain };
}
