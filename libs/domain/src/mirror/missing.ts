import { isOpen } from '../model/issue.js';
import type { Project } from '../project/project.js';
import { isMirroredBy, linkSource, type MirrorContext } from './context.js';
import { mirrorLinkOf, mirrorOf } from './events.js';

/** The numbers from `lowest` to `highest` that should be among a page of the forge's open issues, and are not. */
export function missingAmong(context: MirrorContext, open: number[], lowest: number, highest: number): number[] {
  const { project, mirroring } = context;
  const listed = new Set(open);
  const missing: number[] = [];
  for (let number = highest; number >= lowest; number--) {
    const issue = listed.has(number)
      ? undefined
      : project.importedInMemory(...linkSource(mirroring.remote, number))?.issue;
    if (!issue || !isOpen(issue) || !isMirroredBy(mirroring, issue)) continue;
    const { pause, closed } = mirrorOf(issue);
    if (pause === null && !closed.theirs) missing.push(number);
  }
  return missing;
}

/** The forge tells of no issue that was deleted while nothing was connected, and that may be the newest. */
export function highestMirrored(project: Project, remote: string): number {
  let highest = 0;
  for (const { issue } of project.nodes.values())
    if (isMirroredBy({ remote }, issue)) highest = Math.max(highest, mirrorLinkOf(issue)!.number);
  return highest;
}
