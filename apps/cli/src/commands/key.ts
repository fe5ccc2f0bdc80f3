import { type Command, Option } from 'commander';
import { connect, connectToProject, type ProjectOptions } from '#agent/connection';
import { type KeyKind, keyKinds } from '#contract/vocabulary';
import { examples, projectOption } from '../terminal/options.js';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';

interface CreateOptions extends OutputOptions, ProjectOptions {
  member?: string;
  kind: KeyKind;
  name?: string;
}

export function defineKey(program: Command): void {
  const key = program.command('key').description('manage keys');

  key
    .command('create')
    .description('create a key, and show it this once')
    .addOption(projectOption())
    .option('--member <name>', 'whose key it is (default: yours)')
    .addOption(
      new Option('--kind <kind>', 'an agent or runner key opens one project').choices(keyKinds).default('agent'),
    )
    .option('--name <label>', 'a label that tells keys apart')
    .addHelpText('after', examples('dibs key create --project ACME', 'dibs key create --project ACME --name ci --json'))
    .action(async ({ member, kind, name, ...options }: CreateOptions) => {
      const client = kind === 'person' ? connect() : await connectToProject(options);
      const result = await client.call('create_key', { project: client.options.project, member, kind, name });
      printResult(options, result, () => result.key);
      if (!options.json) printNotice(`That is ${result.member}'s ${kind} key ${result.id}. It is not shown again.`);
    });

  key
    .command('list')
    .description('list keys, without their secrets')
    .addOption(projectOption())
    .action(async (options: OutputOptions & ProjectOptions) => {
      const all = (await connect().call('list_keys', {})).keys;
      const keys = all.filter(
        ({ project }) => options.project === undefined || project === options.project.toUpperCase(),
      );
      const rows = keys.map((one) => [
        one.id,
        one.member,
        one.kind,
        one.project,
        one.name,
        one.revokedAt ? 'revoked' : 'active',
      ]);
      printResult(options, { keys }, () => table(['ID', 'MEMBER', 'KIND', 'PROJECT', 'NAME', 'STATE'], rows));
    });

  key
    .command('revoke')
    .description('revoke a key')
    .argument('<id>', 'as `dibs key list` shows it')
    .action(async (id: string, options: OutputOptions) => {
      const result = await connect().call('revoke_key', { id });
      printResult(options, result, () => `Revoked ${result.key.id}.`);
    });
}
