import type { Base } from '#workspace/repository/base';
import { git } from '#workspace/repository/git';

export function subjectOf({ identifier, title }: { identifier: string; title: string }): string {
  return `${identifier}: ${[...title.replace(/[\p{Cc}\s]+/gu, ' ').trim()].slice(0, 120).join('')}`;
}

export function diffFrom(folder: string, base: Base, commit: string): Promise<string> {
  return git(folder, ['diff', '--no-color', '--no-ext-diff', '--no-textconv', `${base.commit}...${commit}`, '--']);
}
