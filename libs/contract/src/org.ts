export const orgLimits = {
  /** In one chart. The other limits are for each role. */
  roles: 50,
  labels: 20,
  paths: 20,
  members: 20,
  instructionsBytes: 4096,
} as const;

/** For roles and workers. Such a name is safe in a header, a git identity and a terminal. */
export const orgNamePattern = /^[a-z0-9][a-z0-9_-]{0,39}$/;
export const orgNameRule = 'use up to 40 letters, digits, - and _, and start with a letter or digit';

/** A place in a project's org chart. It has nothing to do with a member's role, such as owner. */
export interface OrgRole {
  name: string;
  instructions: string;
  /** An issue with any of these labels, or a path within any of these paths, is routed to it. */
  labels: string[];
  paths: string[];
  reportsTo: string | null;
  members: string[];
  /** Only a name. Each runner's own settings say what it stands for. */
  worker: string | null;
}

/** What a holder is told of the role that it works as. */
export type RoleBrief = Pick<OrgRole, 'name' | 'instructions' | 'worker'>;

/** The people whom a question or a hold is for, and the role that they staff. */
export interface Addressee {
  role: string;
  members: string[];
}

/**
 * What a runner says in the header `Dibs-Staffing`, as JSON: the named workers that it has, and whether it has one for
 * all other work. With `no-org` it asks for work as if there were no chart.
 */
export type Staffing = { workers: string[]; hasDefault: boolean } | 'no-org';
