import { join } from 'node:path';
import { replaceFile } from '#workspace/files';
import { shellWords } from '#workspace/shell-words';

/** A program on the worker's PATH that runs the test command. The agents' permission rules match only plain commands. */
export const testProgram = 'dibs-test';

const plainCommand = /^[\w./][\w./:=@ -]*$/;

/** What a worker must be allowed to run: the test command's plain parts, and the program that runs all of it. */
export function testCommandsFor(verify: string | undefined): string[] {
  if (!verify) return [];
  const parts = verify.split('&&').map((part) => part.trim());
  return [...(parts.every((part) => plainCommand.test(part)) ? parts : []), testProgram];
}

/** Returns the folder to put on the PATH. */
export function writeTestProgram(jobFolder: string, verify: string, worktree: string): string {
  const folder = join(jobFolder, 'bin');
  const script = `#!/bin/sh\n${shellWords(['cd', worktree])} && exec ${shellWords(['/bin/sh', '-c', verify])}\n`;
  replaceFile(join(folder, testProgram), script, 0o700);
  return folder;
}
