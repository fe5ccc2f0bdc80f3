import { definitions } from '../../dist/apps/cli/src/program.js';
import { createProgram } from '../../dist/apps/cli/src/run-program.js';
import { commandVariables, gatewayVariables } from '../../dist/apps/cli/src/terminal/environment.js';
import { code, table } from './markdown.js';

const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

/** A command that only groups others is left out, and so are hidden ones. */
function commandsUnder(parent) {
  const shown = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => shown.includes(command))
    .flatMap((command) => (command.commands.length === 0 ? [command] : commandsUnder(command)));
}

/** Only `outputHelp` includes the examples. */
function helpOf(command) {
  let text = '';
  command.configureOutput({
    writeOut: (part) => (text += part),
    getOutHelpWidth: () => 110,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return text.replace(/^ {2}-h, --help .*\n/m, '');
}

const commands = commandsUnder(createProgram(definitions));
const link = (name) => `[${name.replace('dibs ', '')}](#${name.replaceAll(' ', '-')})`;
const groupOf = (command) => command.helpGroup() || groupOf(command.parent);
const index = [...new Set(commands.map(groupOf))].map((group) => {
  const names = commands.filter((command) => groupOf(command) === group).map(nameOf);
  return `- ${group} ${names.map(link).join(', ')}`;
});

const variables = (heading, meanings) =>
  table(
    [heading, 'Meaning'],
    Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
  );

export const commandParts = {
  Commands: [
    'Each command prints the same text with `--help`.',
    index.join('\n'),
    ...commands.flatMap((command) => [`### ${nameOf(command)}`, `\`\`\`text\n${helpOf(command)}\`\`\``]),
  ],
  'Environment variables': [
    variables('For commands', commandVariables),
    variables('For the gateway', gatewayVariables),
  ],
};
