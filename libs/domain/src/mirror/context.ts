import type { Priority } from '#contract/vocabulary';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Issue } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { type Mirror, mirrorLinkOf, mirrorOf } from './events.js';

/** What the rules need to know about one connection. */
export interface Mirroring {
  /** The connection's id. */
  remote: string;
  /** `OWNER/REPO`. */
  repo: string;
  /** Only forge issues with this label are mirrored. */
  label: string | null;
  /** The login of the credential, which a person may use as well. */
  self: string;
  digest(text: string): string;
  priorityOf(labels: string[]): Priority | undefined;
}

export type MirrorContext = DecisionContext & { mirroring: Mirroring };

export const linkSource = (remote: string, number: number): [string, string] => ['forge', `${remote}#${number}`];

export function mirroredAs({ project, mirroring }: MirrorContext, number: number): IssueNode | undefined {
  const node = project.imported(...linkSource(mirroring.remote, number));
  return node && isMirroredBy(mirroring, node.issue) ? node : undefined;
}

export function isMirroredBy({ remote }: Pick<Mirroring, 'remote'>, issue: Issue): boolean {
  return mirrorLinkOf(issue)?.remote === remote && !mirrorOf(issue).isReplaced;
}

/** Records those of the fields that differ, so that a change which is told twice leaves one event. */
export function updateMirror(context: DecisionContext, node: IssueNode, fields: Partial<Mirror>): void {
  const changes = changesTo(node.issue, fields);
  if (changes.length > 0) emit(context, node, { type: 'MirrorUpdated', data: Object.fromEntries(changes) });
}

export function changesTo(issue: Issue, fields: Partial<Mirror>): [name: string, value: unknown][] {
  const mirror = mirrorOf(issue);
  return Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(mirror[name as keyof Mirror]),
  );
}
