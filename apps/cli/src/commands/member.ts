import { Argument, type Command, Option } from 'commander';
import { connect } from '#agent/connection';
import { type Role, roles } from '#contract/vocabulary';
import { examples } from '../terminal/options.js';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';

const roleOption = (): Option => new Option('--role <role>', 'an auditor only reads').choices(roles).default('member');

export function defineMember(program: Command): void {
  const member = program.command('member').description('manage people');

  member
    .command('add')
    .description('add a person')
    .argument('<name>')
    .addOption(roleOption())
    .addHelpText('after', examples('dibs member add reviewer', 'dibs key create --member reviewer --kind person'))
    .action(async (name: string, options: OutputOptions & { role: Role }) => {
      const result = await connect().call('add_member', { name, role: options.role });
      printResult(options, result, () => `Added ${result.member.name} as ${result.member.role}.`);
    });

  member
    .command('invite')
    .description('invite a person, who joins in a browser or with `dibs login`')
    .argument('<name>')
    .addOption(roleOption())
    .option('--again', 'let a member sign in again, in the role that they have')
    .option('--revoke', 'withdraw their invitation instead')
    .addHelpText('after', examples('dibs member invite reviewer', 'dibs member invite compliance --role auditor'))
    .action(async (name: string, options: OutputOptions & { role: Role; again?: boolean; revoke?: boolean }) => {
      const client = connect();
      if (options.revoke) {
        return printResult(
          options,
          await client.call('revoke_invitation', { name }),
          () => `Withdrew the invitation for ${name}.`,
        );
      }
      const result = await client.call('invite_member', { name, role: options.role, again: options.again });
      const url = client.options.url.replace(/\/+$/, '') + result.path;
      printResult(options, { ...result, url }, () => result.invitation);
      if (options.json) return;
      printNotice(
        `Give that to ${result.name} in private. It works once, until ${result.expiresAt}. In a terminal they run ` +
          `\`dibs login --server URL\` and enter it on the page that it names. With only a browser they open this, ` +
          `under the address at which they reach this server:\n${url}`,
      );
    });

  member
    .command('list')
    .description('list the members, and who is invited')
    .action(async (options: OutputOptions) => {
      const client = connect();
      const [{ members }, { invitations }] = await Promise.all([
        client.call('list_members', {}),
        client.call('list_invitations', {}),
      ]);
      const rows = [
        ...members.map((one) => [one.name, one.role, `since ${one.createdAt}`]),
        ...invitations.map((one) => [one.name, one.role, `invited until ${one.expiresAt}`]),
      ];
      printResult(options, { members, invitations }, () => table(['NAME', 'ROLE', 'STATE'], rows));
    });

  member
    .command('role')
    .description("change a member's role")
    .argument('<name>')
    .addArgument(new Argument('<role>').choices(roles))
    .action(async (name: string, role: Role, options: OutputOptions) => {
      const result = await connect().call('set_member_role', { name, role });
      printResult(options, result, () => `${result.member.name} now has the role ${role}.`);
    });

  member
    .command('remove')
    .description('remove a member, revoke their keys and empty their lanes')
    .argument('<name>')
    .action(async (name: string, options: OutputOptions) => {
      const result = await connect().call('remove_member', { name });
      printResult(options, result, () => `Removed ${result.member.name}, and revoked their keys.`);
    });
}
