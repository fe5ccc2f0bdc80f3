import { z } from 'zod';
import { jsonBytes } from '../bytes.js';
import { limit, listOf, name, notBlank, path, textOfCharacters } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';
import { type Addressee, orgLimits, orgNamePattern, orgNameRule, type OrgRole } from '../org.js';

export interface OrgRoleDetail extends OrgRole {
  /** Those of `members` who were removed, or made auditors, and so no longer count. */
  formerMembers: string[];
  /** Who gets its questions and holds. Null where everybody does. */
  asks: Addressee | null;
}

const orgName = z.string().trim().toLowerCase().regex(orgNamePattern, `is no name; ${orgNameRule}`);

const roleFields = {
  instructions: z
    .string()
    .refine(
      (text) => jsonBytes(text) - 2 <= orgLimits.instructionsBytes,
      limit(`is over the limit of ${orgLimits.instructionsBytes / 1024} KiB; shorten it`),
    )
    .optional(),
  labels: listOf(notBlank(textOfCharacters(limits.labelCharacters)), orgLimits.labels).optional(),
  paths: listOf(path, orgLimits.paths).optional(),
  reportsTo: orgName.optional(),
  members: listOf(name, orgLimits.members).optional(),
  worker: orgName.optional().describe("The name of a worker in a runner's own settings"),
};

export const orgRoleFields = Object.keys(roleFields) as (keyof typeof roleFields)[];

interface Saved {
  role: OrgRoleDetail;
  warnings: string[];
}

export const orgOperations = {
  add_org_role: command<Saved>()({
    description: "Adds a role to the project's org chart.",
    input: { name: orgName, ...roleFields },
    memberArguments: ['members'],
    access: 'owner',
  }),
  edit_org_role: command<Saved>()({
    description: 'Replaces the fields of a role that are given, and empties those that clear names.',
    input: { name: orgName, ...roleFields, clear: listOf(z.enum(orgRoleFields), 20).optional() },
    memberArguments: ['members'],
    access: 'owner',
  }),
  remove_org_role: command<{ name: string; reportsTo: string | null; moved: string[] }>()({
    description: 'Removes a role. The roles that reported to it then report to the one above it.',
    input: { name: orgName },
    access: 'owner',
  }),
  get_org: query<{ roles: OrgRoleDetail[] }>()({
    description: "The project's org chart, oldest role first.",
    input: {},
    access: 'reader',
  }),
};
