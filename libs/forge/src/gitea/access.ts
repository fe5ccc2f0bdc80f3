import { z } from 'zod';
import { segment } from '../address.js';
import { unless, untilEmpty } from '../http/api.js';
import type { Api } from '../http/api.js';
import { ForgeFault } from '../port.js';
import { listOf, login as loginShape } from '../shapes.js';

const writing = ['write', 'admin', 'owner'];
const permissionShape = z
  .object({ permission: z.string() })
  .transform(({ permission }) => writing.includes(permission));
const teamShape = z
  .object({ id: z.number(), permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })
  .transform(({ id, permission, units_map }) => ({
    id,
    writes: writing.includes(units_map?.['repo.code'] ?? permission),
    writesEverything: writing.includes(permission),
  }));

/**
 * Gitea has no one answer. It tells a user's permission only to the repository's administrators, and says `read` for a
 * team that writes code but not everything else.
 */
export async function giteaCanWrite(api: Api, path: string, login: string): Promise<boolean> {
  const isAmong = (logins: string[]): boolean => logins.some((each) => each.toLowerCase() === login.toLowerCase());
  const told = await api
    .get(`${path}/collaborators/${segment(login)}/permission`, permissionShape)
    .catch(unless(['forbidden', 'gone'], null));
  if (told) return true;

  // Assignees are the writers, and also the members of teams that only read. A user's repository has no teams.
  if (!isAmong(await api.get(`${path}/assignees`, listOf(loginShape)))) return false;
  const teams = await api.get(`${path}/teams`, listOf(teamShape)).catch(unless(['invalid'], []));
  if (teams.every(({ writes }) => writes)) return true;

  let certain = told !== null;
  for (const { id } of teams.filter(({ writes, writesEverything }) => writes && !(writesEverything && told !== null))) {
    const members = await api
      .list(`/teams/${id}/members`, listOf(loginShape), {}, untilEmpty)
      .catch(unless(['forbidden', 'gone'], null));
    if (members && isAmong(members)) return true;
    certain &&= members !== null;
  }
  if (certain) return false;
  throw new ForgeFault(
    'forbidden',
    `Gitea does not say whether ${login} may write, because the repository has a team that only reads. Make the token's ` +
      'account an administrator of the repository and a member of each team that writes, and give the token read:organization.',
  );
}
