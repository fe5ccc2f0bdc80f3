import { z } from 'zod';
import { listOf, name, path, rules } from '../fields.js';
import { command, query } from '../operation.js';
import type { KeyInfo, MemberInfo, ProjectInfo } from '../results.js';
import { deliveries, schedules, type Settings } from '../settings.js';
import { keyKinds, roles } from '../vocabulary.js';

const tenYearsInSeconds = 315_360_000;
const seconds = z.number().min(1).max(tenYearsInSeconds).optional();
const count = z.int().min(1).max(1_000_000).optional();
/** It goes into chat messages as it is, so it has no character that is markup in a link. */
const dashUrl = name.refine(
  (text) => /^https?:\/\/[\w.~:/[\]-]+$/.test(text) && URL.canParse(text),
  'is not a plain URL; write it like https://dibs.example.com',
);

export const administrationOperations = {
  create_project: command<{ project: ProjectInfo }>()({
    description: 'Creates a project with its own event log.',
    input: { prefix: name.describe('2 to 10 letters or digits, a letter first') },
    access: 'person',
    project: 'none',
  }),
  list_projects: query<{ projects: ProjectInfo[] }>()({
    description: 'Every project.',
    input: {},
    access: 'personReader',
    project: 'none',
  }),
  get_settings: query<{ settings: Settings }>()({
    description: "The project's settings.",
    input: {},
    access: 'reader',
  }),
  change_settings: command<{ settings: Settings }>()({
    description: 'Changes the settings that are sent.',
    input: {
      leaseSeconds: seconds,
      laneSeconds: seconds,
      holdSeconds: seconds,
      reviewDueSeconds: seconds,
      idleSeconds: seconds,
      sessionClaimCap: count,
      maxReclaims: count,
      reviewBy: z.enum(['auto', 'member', 'session']).optional(),
      reviewLimit: count,
      duplicateCheck: z.boolean().optional(),
      requireReview: z.boolean().optional(),
      requireVerify: z.boolean().optional(),
      waitForMerge: z.boolean().optional(),
      delivery: z.enum(deliveries).optional(),
      mergeApproval: z.enum(['auto', 'person']).optional(),
      mergeMethod: z.enum(['merge', 'squash']).optional(),
      dashUrl: dashUrl.optional(),
      forgePollSeconds: z.number().min(1).max(86_400).optional(),
      schedule: z.enum(schedules).optional(),
      overlapIgnore: listOf(path, 100).optional(),
      rules: rules.optional(),
      clear: z
        .array(z.enum(['reviewLimit', 'overlapIgnore', 'rules', 'dashUrl'] satisfies (keyof Settings)[]))
        .optional()
        .describe('Settings to empty or turn off'),
    },
    access: 'owner',
  }),
  add_member: command<{ member: MemberInfo }>()({
    description: 'Adds a person.',
    input: { name, role: z.enum(roles).default('member') },
    access: 'owner',
    project: 'none',
  }),
  set_member_role: command<{ member: MemberInfo }>()({
    description: "Changes a member's role.",
    input: { name, role: z.enum(roles) },
    access: 'owner',
    project: 'none',
  }),
  remove_member: command<{ member: MemberInfo }>()({
    description: 'Removes a member, revokes their keys and empties their lanes.',
    input: { name },
    access: 'owner',
    project: 'none',
  }),
  list_members: query<{ members: MemberInfo[] }>()({
    description: 'Every member.',
    input: {},
    access: 'personReader',
    project: 'none',
  }),
  create_key: command<KeyInfo & { key: string }>()({
    description: 'Creates a key, which is shown this once. Only an owner creates keys for other members.',
    input: {
      kind: z.enum(keyKinds).default('agent'),
      project: name.optional().describe('The one project that an agent or runner key opens'),
      member: name.optional(),
      name: name.optional().describe('A label that tells keys apart'),
    },
    access: 'person',
    project: 'none',
  }),
  list_keys: query<{ keys: KeyInfo[] }>()({
    description: "Your keys, without their secrets. Owners and auditors see everyone's.",
    input: {},
    access: 'personReader',
    project: 'none',
  }),
  revoke_key: command<{ key: KeyInfo }>()({
    description: "Revokes a key of yours or, as an owner, anyone's.",
    input: { id: name },
    access: 'person',
    project: 'none',
  }),
};
