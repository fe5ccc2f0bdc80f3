import { Argument, type Command, Option } from 'commander';
import { examples, lazily, projectOption } from '../terminal/options.js';

export function defineAgents(program: Command): void {
  program
    .command('mcp')
    .description('the stdio MCP server that coding agents start; it renews leases and reports worktrees')
    .addOption(projectOption())
    .option('--worktrees', "make each granted issue's worktree, below the folder in which the agent was started")
    .addOption(
      new Option('--commit', 'commit it at each checkpoint and handover, for an agent that cannot').implies({
        worktrees: true,
      }),
    )
    .action(lazily(() => import('../run-proxy.js'), 'runProxy'));

  program
    .command('hook')
    .description('what Claude Code and Gemini CLI run on their events; `dibs bind` installs these')
    .addArgument(new Argument('<event>').choices(['session-start', 'teammate-idle', 'task-created', 'task-completed']))
    .action(lazily(() => import('../hooks/hook.js'), 'runHook'));

  program
    .command('gate')
    .description('require an issue in every commit message')
    .command('install')
    .description('install the commit-msg hook and the GitHub workflow')
    .addOption(projectOption())
    .addHelpText('after', examples('dibs gate install'))
    .action(lazily(() => import('../hooks/gate.js'), 'gateInstall'));
}
