import type { Addressee, OrgRole, RoleBrief, Staffing } from '#contract/org';
import { routeOf, workingRoleOf } from '../indexes/routing.js';
import type { Caller, Roster } from '../model/caller.js';
import type { Featured, Issue } from '../model/issue.js';
import { chainFrom, orgChart } from '../model/org-chart.js';
import { quote, someOf } from '../model/words.js';

// Who works as a role, and who is asked for it. Nothing of this is stored, so it follows the chart and the roster.

interface Company {
  project: Featured;
  roster: Roster;
}

/** Its members who can still take work. */
export function peopleOf(roster: Roster, { members }: OrgRole): string[] {
  return members.filter((member) => roster.isWorker(member));
}

/** Whether the caller is a runner that has no worker for fresh work of that role, or of none. */
export function lacksWorker({ staffing }: Caller, role: OrgRole | null): boolean {
  if (staffing === undefined || staffing === 'no-org') return false;
  return role?.worker ? !staffing.workers.includes(role.worker) : !staffing.hasDefault;
}

/** Whether a pull passes over that role's fresh work. A lane, or asking for all lanes, outranks the chart. */
export function isKeptForStaff(
  { caller, roster }: { caller: Caller; roster: Roster },
  role: OrgRole | null,
  goesByLane: boolean,
): boolean {
  if (lacksWorker(caller, role)) return true;
  if (!role || goesByLane || caller.staffing === 'no-org') return false;
  if (caller.staffing && role.worker) return false;
  if (role.members.includes(caller.member)) return false;
  return role.worker !== null || peopleOf(roster, role).length > 0;
}

export function missingWorkerCause(role: OrgRole | null): string {
  return role?.worker
    ? `The role ${role.name} has the worker ${role.worker}, which this runner's org.json does not name.`
    : 'It has no named worker, and this runner has no --worker.';
}

/** Why `isKeptForStaff` holds for the issue, if it does. */
export function staffCause(context: Company & { caller: Caller }, issue: Issue, allLanes: boolean): string | false {
  const role = workingRoleOf(context.project, issue);
  if (issue.status !== 'todo' || !isKeptForStaff(context, role, allLanes || issue.assignee !== null)) return false;
  if (!role || lacksWorker(context.caller, role)) return missingWorkerCause(role);
  const people = peopleOf(context.roster, role);
  const staff = [people.length > 0 && someOf(people), role.worker && `a runner with the worker ${role.worker}`];
  return `It is kept for the staff of ${role.name}: ${staff.filter(Boolean).join(', or ')}.`;
}

/** One sentence on the issue's role. Undefined without a chart. */
export function routeInWords(company: Company, issue: Issue): string | undefined {
  if (orgChart.of(company.project).length === 0) return undefined;
  const route = routeOf(company.project, issue);
  if (!route) return 'No role of the org chart has any of its labels or paths.';
  const asked = firstPeopleFrom(company, route.role);
  const questions = asked ? `, and its questions and holds go to ${someOf(asked.members)}` : '';
  return `It belongs to the role ${route.role.name} by the ${route.by} ${quote(route.text)}${questions}.`;
}

/** Undefined without a chart, and null for work that is no role's. */
export function roleBriefOf(project: Featured, issue: Issue): RoleBrief | null | undefined {
  if (orgChart.of(project).length === 0) return undefined;
  const role = workingRoleOf(project, issue);
  return role && { name: role.name, instructions: role.instructions, worker: role.worker };
}

/** What a claim records of the chart. */
export function roleOfClaim(
  { project, caller: { staffing } }: Company & { caller: Caller },
  issue: Issue,
): { role?: string; staffing?: Staffing } {
  const isPlain = typeof staffing !== 'object' || staffing.hasDefault;
  if (isPlain && orgChart.of(project).length === 0) return {};
  return { role: staffing === 'no-org' ? undefined : workingRoleOf(project, issue)?.name, staffing };
}

/** Whom the issue's question or hold is for. Undefined where it is for everybody. */
export function addresseeOf(company: Company, issue: Issue): Addressee | undefined {
  return firstPeopleFrom(company, routeOf(company.project, issue)?.role);
}

export function firstPeopleFrom({ project, roster }: Company, start: OrgRole | undefined): Addressee | undefined {
  for (const role of chainFrom(orgChart.of(project), start)) {
    const members = peopleOf(roster, role);
    if (members.length > 0) return { role: role.name, members };
  }
  return undefined;
}
