import type { OrgRole } from '#contract/org';
import type { Issue } from '../model/issue.js';
import { chainFrom } from '../model/org-chart.js';

/** One label or path of a role. Its key holds all that decides a route, but for the role's age. */
interface Rule {
  key: string;
  by: 'labels' | 'paths';
  text: string;
}

/**
 * A quick test that passes every issue which the two charts may give to different roles, and few others. It is many
 * times cheaper than finding a route. Undefined if they route alike.
 */
export function reroutedBetween(before: OrgRole[], after: OrgRole[]): ((issue: Issue) => boolean) | undefined {
  const changed = changedRules(rulesOf(before), rulesOf(after));
  if (changed.length === 0) return undefined;
  const labels = new Set(changed.flatMap(({ by, text }) => (by === 'labels' ? text : [])));
  const starts = [...new Set(changed.flatMap(({ by, text }) => (by === 'paths' ? plainStart(text) : [])))];
  return (issue) =>
    issue.labels.some((label) => labels.has(label)) ||
    starts.some((start) => issue.touches.some((path) => path.startsWith(start)));
}

function rulesOf(chart: OrgRole[]): Rule[] {
  return chart.flatMap((role) => {
    const level = chainFrom(chart, role).length;
    return (['labels', 'paths'] as const).flatMap((by) =>
      role[by].map((text) => ({ key: `${role.name} ${level} ${by} ${text}`, by, text })),
    );
  });
}

function changedRules(before: Rule[], after: Rule[]): Rule[] {
  const inBefore = new Set(before.map(({ key }) => key));
  const inBoth = new Set(after.map(({ key }) => key).filter((key) => inBefore.has(key)));
  // A role that was removed and added again has become younger than the others.
  const order = [...inBoth];
  const hasSameOrder = before.filter(({ key }) => inBoth.has(key)).every(({ key }, index) => key === order[index]);
  return [...before, ...after].filter(({ key }) => !hasSameOrder || !inBoth.has(key));
}

/** What all paths within this one begin with. */
function plainStart(path: string): string {
  const segments = path.split('/');
  const firstOther = segments.findIndex((segment) => !/^[\p{L}\p{N}_. -]+$/u.test(segment));
  return (firstOther < 0 ? segments : segments.slice(0, firstOther)).join('/');
}
