import type { OrgRole } from '#contract/org';
import type { Featured, Issue } from '../model/issue.js';
import { chainFrom, orgChart } from '../model/org-chart.js';
import { Covers } from './covers.js';
import { coarsePatternOf, mayOverlap, type Pattern, patternsOfGlob } from './pattern.js';

/** A role, and the label or path of its own by which it gets an issue. */
export interface Route {
  role: OrgRole;
  by: 'label' | 'path';
  text: string;
}

interface Rule extends Route {
  /** How many folders deep a path's plain start is. The narrower rule wins. */
  depth: number;
  /** Among equals, the lowest number wins. */
  place: number;
}

/** One alternative of a role's path. */
type PathRule = Rule & { pattern: Pattern };

/** The routes of one state of the chart. An issue's costs a lookup for each of its labels and paths. */
class Router {
  private readonly byLabel = new Map<string, Rule>();
  private readonly byPath = new Covers<PathRule[]>();
  private readonly known = new WeakMap<Issue, Rule | null>();
  private hasPaths = false;

  constructor(chart: OrgRole[]) {
    const levelOf = (role: OrgRole): number => chainFrom(chart, role).length;
    // The sort is stable, so the older of two roles on one level stays first.
    for (const [place, role] of chart.toSorted((a, b) => levelOf(b) - levelOf(a)).entries()) {
      for (const text of role.labels)
        if (!this.byLabel.has(text)) this.byLabel.set(text, { role, by: 'label', text, depth: 0, place });
      for (const text of role.paths) this.addPath(role, text, place);
    }
  }

  routeOf(issue: Issue): Route | null {
    let rule = this.known.get(issue);
    if (rule === undefined) {
      rule = best(issue.labels.flatMap((label) => this.byLabel.get(label) ?? [])) ?? best(this.pathRulesOf(issue));
      this.known.set(issue, rule);
    }
    return rule;
  }

  private addPath(role: OrgRole, text: string, place: number): void {
    this.hasPaths = true;
    const rules = patternsOfGlob(text).map((pattern): PathRule => ({
      role,
      by: 'path',
      text,
      depth: pattern.literalDepth,
      place,
      pattern,
    }));
    this.byPath.add(text, rules);
  }

  private *pathRulesOf({ touches }: Issue): Generator<Rule> {
    for (const path of this.hasPaths ? touches : []) {
      for (const rules of this.byPath.of(path)) {
        const folder = rules.some(({ depth }) => depth !== rules[0]!.depth) && coarsePatternOf(path);
        yield* folder ? rules.filter(({ pattern }) => mayOverlap(folder, pattern)) : rules;
      }
    }
  }
}

function best(rules: Iterable<Rule>): Rule | null {
  let winner: Rule | null = null;
  for (const rule of rules) if (!winner || (rule.depth - winner.depth || winner.place - rule.place) > 0) winner = rule;
  return winner;
}

/** The chart is replaced at each change, so its router is made once. */
const routers = new WeakMap<OrgRole[], Router>();

/** A label beats a path, and a deeper path a shallower one. Then the role lower in the chart wins, then the older. */
export function routeOf(project: Featured, issue: Issue): Route | null {
  const chart = orgChart.of(project);
  if (chart.length === 0) return null;
  if (!routers.has(chart)) routers.set(chart, new Router(chart));
  return routers.get(chart)!.routeOf(issue);
}

/** The role that does the issue's next piece of work. A review is no role's, or its authors would have to give it. */
export function workingRoleOf(project: Featured, issue: Issue): OrgRole | null {
  return issue.status === 'review' ? null : (routeOf(project, issue)?.role ?? null);
}
