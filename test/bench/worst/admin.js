import { randomBytes } from 'node:crypto';
import { call, many } from './cases.js';

const login = (s) => ({ keyHash: (s.keyHash = randomBytes(32).toString('hex')) });
const code = ({ last }) => ({ userCode: last.start_login.userCode });

const directory = {
  name: 'A large installation',
  async setUp({ owner, prefix, upTo }) {
    await many(upTo(1000), async (k) => {
      await owner.call('add_member', { name: `${prefix} member ${k}` });
      await owner.call('invite_member', { name: `${prefix} guest ${k}` });
      await owner.call('create_key', { project: prefix });
    });
    await many(upTo(200), (k) => owner.call('create_project', { prefix: `${prefix}X${k}` }));
  },
  cases: [
    call('create_project', '', ({ prefix }) => ({ prefix: `${prefix}Y` })),
    call('list_projects'),
    call('get_settings'),
    call('clock_status'),
    call('add_member', '', ({ prefix }) => ({ name: `${prefix} newcomer` })),
    call('create_key', '', ({ prefix }) => ({ project: prefix })),
    call('list_keys'),
    call('revoke_key', '', ({ last }) => ({ id: last.create_key.id })),
    call('invite_member', '', ({ prefix }) => ({ name: `${prefix} last guest` })),
    call('list_invitations'),
    call('revoke_invitation', '', ({ prefix }) => ({ name: `${prefix} guest 1` })),
    call('start_login', '', login),
    call('poll_login', '', ({ keyHash }) => ({ keyHash })),
    call('describe_login', '', code),
    call('approve_login', '', code),
    call('accept_invitation', '', async (s) => ({
      userCode: (await s.owner.call('start_login', login(s))).userCode,
      invitation: s.last.invite_member.invitation,
    })),
    call('create_dash_link'),
    call('audit_log', 'of the directory', () => ({ log: 'directory', actor: 'nobody' })),
  ],
};

export const adminScenes = [directory];
