import type { Command } from 'commander';
import { examples, lazily, repeated } from '../terminal/options.js';
import { type OutputOptions, printResult } from '../terminal/output.js';

export function defineBind(program: Command): void {
  program
    .command('bind')
    .description('connect this repository and its coding agents to a project')
    .option(
      '-p, --project <prefix>',
      "the project to join or create (default: one named after this folder, or the server's only one)",
    )
    .option(
      '--server <url>',
      "a team's server, where you are logged in if need be (default: the local one, started if need be)",
    )
    .option(
      '--client <name>',
      'claude, codex, cursor, opencode, gemini, grok, pi, vscode or none; repeatable (default: those detected)',
      repeated,
    )
    .option('--setup <command>', 'a shell command to run in each new worktree; "" removes it')
    .option('--base <branch>', 'where work starts and lands, such as upstream/main; "" goes back to the default')
    .option(
      '--deliver <how>',
      'land: finished work is tested and merged from this machine; pr: it becomes a pull request; manual: a person merges it',
    )
    .option('--verify <command>', 'the shell command that must pass before work lands; "" removes it')
    .option('--repository <name>', 'what to call this repository, in a project that has several; "" removes it')
    .option('--teams', "add the hooks for Claude Code's agent teams")
    .option('--no-teams', 'remove those hooks')
    .option('--no-import', 'import no backlog')
    .option(
      '-y, --yes',
      'ask nothing, and import the backlog that is found; without this or a terminal, none is imported',
    )
    .addHelpText(
      'after',
      examples(
        'dibs bind',
        'dibs bind --deliver land --verify "npm test"',
        'dibs bind --project ACME --client claude --setup "npm ci" --yes',
        'dibs bind --server https://dibs.example.com',
      ),
    )
    .action(lazily(() => import('../bind/bind.js'), 'bind'));

  program
    .command('unbind')
    .description(
      "revoke this repository's key, unwire its coding agents, and stop landing from here; issues and worktrees stay",
    )
    .action(lazily(() => import('../bind/unbind.js'), 'unbind'));

  program
    .command('login')
    .description("log in to a team's server, with a one-time approval in the browser")
    .argument('[url]', "default: DIBS_URL, or this repository's server")
    .option('--server <url>', 'the same as the argument')
    .addHelpText('after', examples('dibs login https://dibs.example.com'))
    .action(lazily(() => import('../bind/login.js'), 'login'));

  program
    .command('doctor')
    .description("check the server, the key, git, delivery and each coding agent's wiring")
    .addHelpText(
      'after',
      "\nIt reads each agent's settings, so it cannot see whether you have approved Dibs in the agent.",
    )
    .action(lazily(() => import('../bind/doctor.js'), 'doctor'));

  program
    .command('start')
    .description('start the local server in the background; its log is server.log in DIBS_HOME')
    .action(async (options: OutputOptions) => {
      const { url, pid, isNew } = await (await import('../server/background.js')).ensureLocalServer();
      printResult(
        options,
        { url, pid, started: isNew },
        () => `The local server ${isNew ? 'now' : 'already'} runs at ${url}.`,
      );
    });

  program
    .command('stop')
    .description('stop the local server')
    .action(async (options: OutputOptions) => {
      const servers = await (await import('../server/background.js')).stopLocalServers();
      printResult(
        options,
        { stopped: servers.length > 0 },
        () => servers.map(({ url }) => `Stopped the server at ${url}.`).join('\n') || 'No local server is running.',
      );
    });
}
