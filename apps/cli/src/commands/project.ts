import { type Command, InvalidArgumentError } from 'commander';
import { connect } from '#agent/connection';
import type { Settings } from '#contract/settings';
import { examples } from '../terminal/options.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';

type Assignment = [name: string, value: string];

export function defineProject(program: Command): void {
  const project = program.command('project').description('create and set up projects');

  project
    .command('create')
    .description('create a project')
    .argument('<prefix>', '2 to 10 letters or digits, a letter first')
    .addHelpText('after', examples('dibs project create ACME'))
    .action(async (prefix: string, options: OutputOptions) => {
      const result = await connect().call('create_project', { prefix });
      printResult(options, result, () => `Created the project ${result.project.prefix}.`);
    });

  project
    .command('list')
    .description('list the projects')
    .action(async (options: OutputOptions) => {
      const result = await connect().call('list_projects', {});
      printResult(options, result, () =>
        table(
          ['PREFIX', 'CREATED'],
          result.projects.map((one) => [one.prefix, one.createdAt]),
        ),
      );
    });

  project
    .command('set')
    .description("change a project's settings, or show them")
    .argument('<prefix>')
    .argument(
      '[name=value...]',
      'an empty value, or "off", clears reviewLimit, overlapIgnore, rules and dashUrl',
      parseAssignment,
    )
    .addHelpText(
      'after',
      examples('dibs project set ACME', 'dibs project set ACME leaseSeconds=600 requireReview=true'),
    )
    .action(async (prefix: string, assignments: Assignment[], options: OutputOptions) => {
      const client = connect().with({ project: prefix });
      const result = await (assignments.length === 0
        ? client.call('get_settings', {})
        : client.call('change_settings', changesOf(assignments)));
      printResult(options, result, () => settingsTable(result.settings));
    });
}

function parseAssignment(text: string, earlier: Assignment[] = []): Assignment[] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it as name=value.');
  return [...earlier, [name.trim(), value!]];
}

/** Values go as text, which the server reads by each setting's type. */
function changesOf(assignments: Assignment[]): Record<string, unknown> {
  const clears = ([name, value]: Assignment): boolean =>
    value === '' ||
    value === '[]' ||
    (/^(off|none)$/i.test(value) && ['reviewLimit', 'overlapIgnore', 'rules', 'dashUrl'].includes(name));
  return {
    ...Object.fromEntries(assignments.filter((one) => !clears(one))),
    clear: assignments.filter(clears).map(([name]) => name),
  };
}

function settingsTable(settings: Settings): string {
  return table(
    ['SETTING', 'VALUE'],
    Object.entries(settings).map(([name, value]) => [name, String(value ?? 'off') || 'none']),
  );
}
