import type { Base } from '#workspace/repository/base';
import { git } from '#workspace/repository/git';

export function diffFrom(folder: string, base: Base, commit: string): Promise<string> {
  return git(folder, ['diff', '--no-color', '--no-ext-diff', '--no-textconv', `${base.commit}...${commit}`, '--']);
}
