import type { Arguments, Result } from '#contract/operations';
import { type OrgRoleDetail, orgRoleFields } from '#contract/operations/org';
import { orgLimits, type OrgRole } from '#contract/org';
import { quoted, Refusal } from '#contract/refusal';
import { actorOf } from '../model/caller.js';
import { chainFrom, orgChart, roleNamed } from '../model/org-chart.js';
import { normalizePaths } from '../model/paths.js';
import type { FeatureEvent } from '../project/catalogue.js';
import { type DecisionContext, requireWorker } from '../project/context.js';
import { firstPeopleFrom, peopleOf } from './staff.js';

type Fields = Omit<OrgRole, 'name'>;

const blank: Fields = { instructions: '', labels: [], paths: [], reportsTo: null, members: [], worker: null };

export function addOrgRole(context: DecisionContext, args: Arguments<'add_org_role'>): Result<'add_org_role'> {
  const { name } = args;
  const chart = orgChart.of(context.project);
  if (roleNamed(chart, name))
    throw Refusal.explaining('CONFLICT', `The role ${name} exists.`, `Change it with \`dibs org edit ${name}\`.`);
  if (chart.length >= orgLimits.roles)
    throw new Refusal('TOO_LARGE', `An org chart has up to ${orgLimits.roles} roles. Remove one first.`);
  record(context, { type: 'OrgRoleAdded', data: { name, ...blank, ...checkedFields(context, args) } });
  return saved(context, name);
}

export function editOrgRole(context: DecisionContext, args: Arguments<'edit_org_role'>): Result<'edit_org_role'> {
  const { name, clear = [] } = args;
  const before = requireRole(context, name);
  const both = clear.find((field) => args[field] !== undefined);
  if (both) throw new Refusal('INVALID', `${both} is both set and cleared. Leave out one of the two.`);
  const after = { ...before, ...checkedFields(context, args) };
  for (const field of clear) Object.assign(after, { [field]: blank[field] });
  const changes = orgRoleFields
    .filter((field) => JSON.stringify(after[field]) !== JSON.stringify(before[field]))
    .map((field) => [field, after[field]] as const);
  if (changes.length > 0) record(context, { type: 'OrgRoleEdited', data: { name, ...Object.fromEntries(changes) } });
  return saved(context, name);
}

export function removeOrgRole(context: DecisionContext, args: Arguments<'remove_org_role'>): Result<'remove_org_role'> {
  const { name, reportsTo } = requireRole(context, args.name);
  const moved = orgChart.of(context.project).flatMap((role) => (role.reportsTo === name ? role.name : []));
  for (const below of moved) record(context, { type: 'OrgRoleEdited', data: { name: below, reportsTo } });
  record(context, { type: 'OrgRoleRemoved', data: { name } });
  return { name, reportsTo, moved };
}

export function describeOrg(context: DecisionContext): Result<'get_org'> {
  return { roles: orgChart.of(context.project).map((role) => detailOf(context, role)) };
}

/** Only the fields that were sent. */
function checkedFields(context: DecisionContext, args: Arguments<'add_org_role'>): Partial<Fields> {
  const { name, instructions, labels, paths, reportsTo, members, worker } = args;
  if (reportsTo !== undefined) requireNoCircle(context, name, reportsTo);
  return {
    ...(instructions !== undefined && { instructions: instructions.trim() }),
    ...(labels && { labels: [...new Set(labels)] }),
    ...(paths && { paths: normalizePaths(paths, 'paths') }),
    ...(reportsTo && { reportsTo }),
    ...(members && { members: [...new Set(members.map((member) => requireWorker(context.roster, member)))] }),
    ...(worker && { worker }),
  };
}

function requireNoCircle(context: DecisionContext, name: string, reportsTo: string): void {
  const chain =
    reportsTo === name ? [{ name }] : chainFrom(orgChart.of(context.project), requireRole(context, reportsTo));
  const above = chain.map((role) => role.name);
  if (!above.includes(name)) return;
  const path = [name, ...above.slice(0, above.indexOf(name) + 1)];
  const message = `${name} would report to itself: ${path.join(' -> ')}. Name a role that is not below it.`;
  throw new Refusal('CYCLE', message, { path });
}

function requireRole({ project }: DecisionContext, name: string): OrgRole {
  const chart = orgChart.of(project);
  const role = roleNamed(chart, name);
  if (role) return role;
  const next = chart.length > 0 ? 'See `dibs org show`, or add' : 'Add';
  throw Refusal.explaining(
    'NOT_FOUND',
    `${project.prefix} has no role ${name}.`,
    `${next} it with \`dibs org add ${name}\`.`,
  );
}

function saved(context: DecisionContext, name: string): Result<'add_org_role'> {
  const role = requireRole(context, name);
  const others = orgChart.of(context.project).filter((other) => other !== role);
  const warnings = (['labels', 'paths'] as const).flatMap((field) =>
    role[field].flatMap((text) => {
      const rival = others.find((other) => other[field].includes(text));
      const rule = 'The role that is lower in the chart gets such issues, or else the older one.';
      return rival ? `${quoted(text)} routes to ${rival.name} too. ${rule}` : [];
    }),
  );
  return { role: detailOf(context, role), warnings };
}

function detailOf(context: DecisionContext, role: OrgRole): OrgRoleDetail {
  const people = peopleOf(context.roster, role);
  const formerMembers = role.members.filter((member) => !people.includes(member));
  return { ...role, formerMembers, asks: firstPeopleFrom(context, role) ?? null };
}

function record({ project, caller }: DecisionContext, event: FeatureEvent): void {
  project.record(`org-${project.prefix}`, event, actorOf(caller));
}
