import { z } from 'zod';
import { segment } from '../address.js';
import { unless } from '../http/api.js';
import type { Api } from '../http/api.js';
import { ForgeFault } from '../port.js';
import { listOf, login as loginShape } from '../shapes.js';

const writing = ['write', 'admin', 'owner'];
const permissionShape = z
  .object({ permission: z.string() })
  .transform(({ permission }) => writing.includes(permission));
const teamShape = z
  .object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })
  .transform((team) => ({ writes: writing.includes(team.units_map?.['repo.code'] ?? team.permission) }));

/** Gitea tells another user's permission only to the repository's administrators. Others must work it out. */
export async function giteaCanWrite(api: Api, path: string, login: string): Promise<boolean> {
  const told = await api
    .get(`${path}/collaborators/${segment(login)}/permission`, permissionShape)
    .catch(unless(['forbidden', 'gone'], null));
  if (told !== null) return told;

  const assignees = await api.get(`${path}/assignees`, listOf(loginShape));
  if (!assignees.some((each) => each.toLowerCase() === login.toLowerCase())) return false;
  // Assignees are the writers, and also the members of teams that only read. A user's repository has no teams.
  const teams = await api.get(`${path}/teams`, listOf(teamShape)).catch(unless(['invalid'], []));
  if (teams.every(({ writes }) => writes)) return true;
  throw new ForgeFault(
    'forbidden',
    `Gitea does not say whether ${login} may write, because the repository has a team that only reads. ` +
      "Make the token's account an administrator of the repository.",
  );
}
