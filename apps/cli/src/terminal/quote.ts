/** Sets off somebody's text, so that none of its lines can pass for the command's own. */
export function quote(text: string, indent = '  '): string {
  return text
    .trim()
    .split('\n')
    .map((line) => `${indent}| ${line}`.trimEnd())
    .join('\n');
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}
