import { resolve } from 'node:path';
import { z } from 'zod';
import { orgLimits, orgNamePattern, orgNameRule } from '#contract/org';
import { fromHome } from '#workspace/sandbox/user-folders';
import { homePath } from './home.js';
import { SettingsFile } from './settings-file.js';

// Not in runner.json, which an earlier Dibs on this machine would refuse for the fields that it does not know.
export const orgSettingsFile = 'org.json';

const text = z.string().trim().min(1);
const file = text.transform((path) => resolve(homePath(), fromHome(path)));
const url = z
  .url({ protocol: /^https?$/, error: 'write it like https://git.example.com' })
  .refine((address) => !address.includes('@'), 'it must hold no user or password');
const repository = z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'write it as OWNER/REPO');
const email = z
  .string()
  .regex(/^[^\s<>]+@[^\s<>]+$/, 'write it like bot@example.com')
  .optional();

const access = z.discriminatedUnion('forge', [
  z.strictObject({ forge: z.literal('gitea'), url, tokenFile: file, repository: repository.optional(), email }),
  z.strictObject({
    forge: z.literal('github'),
    url: url.optional(),
    repository,
    appId: z.union([text, z.int()]).transform(String),
    privateKeyFile: file,
    installationId: z.int().optional(),
    // GitHub reads no permissions as all that the App has.
    permissions: z
      .record(z.string(), z.enum(['read', 'write']))
      .refine((all) => Object.keys(all).length > 0, 'name at least one, such as "contents": "read"'),
    email,
  }),
  // The runner pushes the role's work with the user's own login, which the worker still lacks.
  z.strictObject({ forge: z.literal('user'), email }),
]);

const byName = <Value extends z.ZodType>(value: Value): z.ZodType<Map<string, z.output<Value>>> =>
  z
    .record(z.string().regex(orgNamePattern), value, {
      error: ({ code }) => (code === 'invalid_key' ? `in lower case, ${orgNameRule}` : undefined),
    })
    .refine((all) => Object.keys(all).length <= orgLimits.roles, `name up to ${orgLimits.roles}`)
    .default({})
    .transform((all) => new Map(Object.entries(all)));

const ofRepository = z.strictObject({ workers: byName(text), roles: byName(access) });
const schema = z.strictObject({
  version: z.number(),
  /** By the path of the main checkout. */
  repositories: z.record(z.string(), ofRepository).default({}),
});

export type RoleAccess = z.output<typeof access>;
export type OrgSettings = z.output<typeof ofRepository>;

const settings = new SettingsFile(orgSettingsFile, schema);

export function orgSettingsOf(mainCheckout: string): OrgSettings {
  return { workers: new Map(), roles: new Map(), ...settings.of(mainCheckout) };
}

export function secretFileOf(access: RoleAccess): string | undefined {
  if (access.forge === 'user') return undefined;
  return access.forge === 'gitea' ? access.tokenFile : access.privateKeyFile;
}

/** The tokens and private keys of all roles on this machine, which a sandbox hides. */
export function roleSecretFiles(): string[] {
  return Object.values(settings.read().repositories).flatMap(({ roles }) =>
    [...roles.values()].flatMap((one) => secretFileOf(one) ?? []),
  );
}
