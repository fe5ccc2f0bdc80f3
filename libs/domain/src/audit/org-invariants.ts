import { orgLimits } from '#contract/org';
import { workingRoleOf } from '../indexes/routing.js';
import type { Issue } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import { chainFrom, orgChart, roleNamed } from '../model/org-chart.js';
import type { IssueEvent, ProjectEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';

// The rules of the org chart. As in invariants.ts, each gets the state before the event.

export function breachOfChart(project: Project, { type, data }: Recorded<ProjectEvent>): string | undefined {
  if (type !== 'OrgRoleAdded' && type !== 'OrgRoleEdited' && type !== 'OrgRoleRemoved') return undefined;
  const chart = orgChart.of(project);
  const { name } = data;
  if (type === 'OrgRoleAdded') {
    if (roleNamed(chart, name)) return `adds the role ${name} again`;
    if (chart.length >= orgLimits.roles) return `adds more than ${orgLimits.roles} roles`;
  } else if (!roleNamed(chart, name)) return `is about the unknown role ${name}`;
  if (type === 'OrgRoleRemoved')
    return chart.some(({ reportsTo }) => reportsTo === name) ? `removes ${name}, to which a role reports` : undefined;
  if (!data.reportsTo) return undefined;
  const above = chainFrom(chart, roleNamed(chart, data.reportsTo));
  if (above.length === 0) return `makes ${name} report to the unknown role ${data.reportsTo}`;
  return roleNamed(above, name) && `makes ${name} report to itself`;
}

export function breachOfRole(project: Project, issue: Issue, { type, data }: Recorded<IssueEvent>): string | undefined {
  if (type !== 'IssueClaimed') return undefined;
  const { role, staffing } = data.reason;
  const routed = staffing === 'no-org' ? null : workingRoleOf(project, issue);
  if (role !== routed?.name) return `claims ${issue.identifier} as the wrong role`;
  const isLacking = typeof staffing === 'object' && routed?.worker && !staffing.workers.includes(routed.worker);
  return isLacking ? `claims ${issue.identifier} for a runner without the worker ${routed.worker}` : undefined;
}
