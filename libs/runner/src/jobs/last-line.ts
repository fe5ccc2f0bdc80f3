// Workers and reviewers say how they ended on their last line. Anything before it may be a quotation.

export type WorkerStatus = 'done' | 'question' | 'no-change';

function splitLastLine(stdout: string): { before: string; last: string } {
  // Models like to put the line in bold, or in a code block.
  const text = stdout.replace(/\n```\s*$/, '').trim();
  const start = text.lastIndexOf('\n') + 1;
  const before = text.slice(0, start).replace(/(^|\n)```\w*\n$/, '');
  return { before: before.trim(), last: text.slice(start).replace(/[*`]/g, '').trim().toLowerCase() };
}

/** `account` is what the worker printed, without its status. */
export function readStatus(stdout: string): { status?: WorkerStatus; account: string } {
  const { before, last } = splitLastLine(stdout);
  // The prompt shows each line in quotes.
  const status = /^"?status: *(done|question|no-change)[."]*$/.exec(last)?.[1] as WorkerStatus | undefined;
  return { status, account: status ? before : stdout.trim() };
}

export function readVerdict(stdout: string): 'approve' | 'changes' | undefined {
  return /^verdict: *(approve|changes)\.?$/.exec(splitLastLine(stdout).last)?.[1] as 'approve' | 'changes' | undefined;
}
