import { awaitsMerge, isInFlight } from '../indexes/wait-graph.js';
import { type Issue, none } from '../model/issue.js';
import { someOf } from '../model/words.js';
import { sightingsOf } from './events.js';
import type { Project } from '../project/project.js';

// With the schedule `throughput`, an agent may get an overlapping issue without asking for one, so its grant says so.

const sharersNamed = 5;
const rivalsNamed = 3;

/** The work in flight whose overlap with this issue was announced. A reviewer edits nothing, and so shares nothing. */
export function sharesWith(project: Project, issue: Issue): string[] {
  if (project.settings.schedule !== 'throughput' || issue.status !== 'doing') return none;
  const keepsFiles = (other: Issue): boolean => isInFlight(other) || awaitsMerge(other, project.settings);
  return sightingsOf(issue).collisions.filter((identifier) => keepsFiles(project.node(identifier).issue));
}

export function sharingWarning(granted: { identifier: string; sharesWith: string[] }[]): string | undefined {
  const sentences = granted
    .filter(({ sharesWith }) => sharesWith.length > 0)
    .map(({ identifier, sharesWith }) => `${identifier} shares files with ${someOf(sharesWith, rivalsNamed)}.`);
  if (sentences.length === 0) return undefined;
  const more = sentences.length > sharersNamed ? [`${sentences.length - sharersNamed} more share files too.`] : [];
  const advice = 'Expect merge conflicts, and keep edits to those files small. A message to each holder names them.';
  return [...sentences.slice(0, sharersNamed), ...more, advice].join(' ');
}
