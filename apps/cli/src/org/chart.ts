import { text as readAll } from 'node:stream/consumers';
import { connectToProject, type ProjectOptions } from '#agent/connection';
import { currentFolder } from '#agent/home/bindings';
import { homePath } from '#agent/home/home';
import { type OrgSettings, orgSettingsFile, orgSettingsOf } from '#agent/home/org-settings';
import type { Input } from '#contract/operations';
import { type OrgRoleDetail, orgRoleFields } from '#contract/operations/org';
import { quoted, Refusal } from '#contract/refusal';
import { findRepository } from '#workspace/repository/repository';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { oneLine, quote } from '../terminal/quote.js';

type Options = OutputOptions & ProjectOptions;
type Fields = Omit<Input<'add_org_role'>, 'name'>;

interface RoleOptions extends Options, Pick<Fields, 'instructions' | 'reportsTo' | 'worker'> {
  label?: string[];
  path?: string[];
  member?: string[];
}

export async function addRole(name: string, options: RoleOptions): Promise<void> {
  const { fields } = await fieldsOf(options);
  const result = await (await connectToProject(options)).call('add_org_role', { name, ...fields });
  printResult(options, result, () => `Added ${describeRole(result.role)}`);
}

export async function editRole(name: string, options: RoleOptions): Promise<void> {
  const { fields, clear } = await fieldsOf(options);
  if (Object.keys(fields).length + clear.length === 0)
    throw new Refusal('INVALID', 'Nothing to change. See `dibs org edit --help` for the fields.');
  const result = await (await connectToProject(options)).call('edit_org_role', { name, ...fields, clear });
  printResult(options, result, () => `Saved ${describeRole(result.role)}`);
}

export async function removeRole(name: string, options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('remove_org_role', { name });
  const moved = result.moved.map((below) => `\n${below} now reports to ${result.reportsTo ?? 'nobody'}.`);
  printResult(options, result, () => `Removed ${result.name}.${moved.join('')}`);
}

export async function showChart(name: string | undefined, options: Options): Promise<void> {
  const { roles } = await (await connectToProject(options)).call('get_org', {});
  const repository = await findRepository(currentFolder());
  const local = repository && orgSettingsOf(repository.mainCheckout);
  if (name === undefined) {
    const none = 'There is no org chart. Start one with `dibs org add ROLE`.';
    return printResult(options, { roles }, () => branchesBelow(null, roles, local).join('\n\n') || none);
  }
  const role = roles.find((one) => one.name === name.trim().toLowerCase());
  if (!role) throw new Refusal('NOT_FOUND', `There is no role ${quoted(name)}. See \`dibs org show\`.`);
  printResult(options, { roles: [role] }, () => describeRole(role, local));
}

/** The fields that the flags set, and those that they empty. */
async function fieldsOf(options: RoleOptions): Promise<{ fields: Fields; clear: (keyof Fields)[] }> {
  const { label, path, member, reportsTo, worker } = options;
  const instructions = options.instructions === '-' ? await readAll(process.stdin) : options.instructions;
  const [labels, paths, members] = [label, path, member].map((list) => list?.filter((item) => item !== ''));
  const given: Fields = { instructions, labels, paths, members, reportsTo, worker };
  return {
    fields: Object.fromEntries(Object.entries(given).filter(([, value]) => value?.length)),
    clear: orgRoleFields.filter((field) => given[field]?.length === 0),
  };
}

function branchesBelow(above: string | null, roles: OrgRoleDetail[], local?: OrgSettings): string[] {
  return roles
    .filter(({ reportsTo }) => reportsTo === above)
    .flatMap((role) => [
      describeRole(role, local),
      ...branchesBelow(role.name, roles, local).map((branch) => branch.replace(/^/gm, '    ')),
    ]);
}

function describeRole(role: OrgRoleDetail, local?: OrgSettings): string {
  const { name, reportsTo, worker, formerMembers, asks, instructions } = role;
  const members = role.members.map((one) => (formerMembers.includes(one) ? `${one} (can no longer take work)` : one));
  const facts = Object.entries({
    staff: [...members, ...(worker ? [`the worker ${worker}`] : [])].join(', ') || 'anybody',
    labels: role.labels.join(', '),
    paths: role.paths.join(', '),
    asks: asks ? asks.members.join(', ') + (asks.role === name ? '' : `, of ${asks.role}`) : 'everybody',
    here: local && localInWords(role, local),
  }).flatMap(([fact, value]) => (value ? `  ${fact.padEnd(7)} ${oneLine(value)}` : []));
  const heading = reportsTo ? `${name}, which reports to ${reportsTo}` : name;
  return [heading, ...facts, ...(instructions ? [quote(instructions)] : [])].join('\n');
}

/** What a runner in this repository would have for the role. */
function localInWords({ name, worker }: OrgRoleDetail, { workers, roles }: OrgSettings): string | undefined {
  const forge = roles.get(name)?.forge;
  if (!worker && !forge) return undefined;
  const access = forge === 'user' ? 'pushed with your login' : `${forge ?? 'no forge'} access`;
  return worker
    ? `${workers.has(worker) ? 'has its worker' : `lacks its worker, in ${homePath(orgSettingsFile)}`}; ${access}`
    : access;
}
