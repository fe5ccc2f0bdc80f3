/** Edits the lines between two comments that name their author, in a file of lines such as a list of ignored paths. */
export function editBlock(text: string, author: string, edit: (lines: string[]) => string[]): string {
  const start = `# >>> written by ${author}`;
  const end = `# <<< written by ${author}`;
  const block = new RegExp(`^${start}\\r?\\n([^]*?)^${end}(\\r?\\n|$)`, 'm');
  const lines = edit(block.exec(text)?.[1]?.match(/.+/g) ?? []);
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const own = lines.length > 0 ? [start, ...lines, end, ''].join(eol) : '';
  if (block.test(text)) return text.replace(block, () => own);
  return text + (own && /[^\n]$/.test(text) ? eol : '') + own;
}
