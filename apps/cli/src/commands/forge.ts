import { Argument, type Command } from 'commander';
import { lazily, projectCommand } from '../terminal/options.js';

const load = (): Promise<typeof import('../forge/status.js')> => import('../forge/status.js');
const loadConnect = (): Promise<typeof import('../forge/connect.js')> => import('../forge/connect.js');

export function defineForge(program: Command): void {
  const forge = program.command('forge').description('keep issues and pull requests in step with GitHub or Gitea');

  projectCommand(
    forge,
    'connect',
    'connect a repository, with a token from standard input or DIBS_FORGE_TOKEN; again, to renew or change it',
    'gh auth token | dibs forge connect github acme/shop --label agents',
    'dibs forge connect gitea acme/shop --url https://git.example.com < token.txt',
    'dibs forge connect github acme/shop --app-id 12345 < private-key.pem',
  )
    .addArgument(new Argument('<forge>', 'its kind').choices(['github', 'gitea']))
    .argument('<owner/repo>', 'the repository there')
    .option('--url <url>', "the forge's address (default for GitHub: github.com)")
    .option('--label <label>', 'take only issues with this label')
    .option('--no-label', 'take all issues (the default)')
    .option('--publish', 'send issues that are filed in Dibs to the forge')
    .option('--no-publish', 'keep them in Dibs (the default)')
    .option('--issues', 'keep issues in step (the default)')
    .option('--no-issues', 'use it for pull requests only')
    .option(
      '--repository <name>',
      "the repository's name in Dibs (default: this folder's); a connection without one serves every repository that has no other",
    )
    .option('--app-id <id>', 'act as this GitHub App, whose private key takes the place of the token')
    .option('--moved', 'it is the connected repository, under a new name or address')
    .addHelpText(
      'after',
      `
The token is the first of: DIBS_FORGE_TOKEN; standard input; GH_TOKEN,
GITHUB_TOKEN or GITEA_TOKEN; a prompt. When you connect again, what you leave
out stays as it was. A new --url needs the token again.`,
    )
    .action(lazily(loadConnect, 'connectForge'));

  projectCommand(
    forge,
    'status',
    'show the connections, their last rounds and their faults',
    'dibs forge status',
  ).action(lazily(load, 'forgeStatus'));

  projectCommand(forge, 'disconnect', 'end a connection, and erase its credential', 'dibs forge disconnect')
    .argument('[owner/repo]', "default: this folder's, or the only one")
    .action(lazily(loadConnect, 'disconnectForge'));

  projectCommand(program, 'sync', 'run a round with the forge now, and say what it did', 'dibs sync')
    .addHelpText('after', '\nIt exits with 1 if the round did not finish, as during a rate limit.')
    .action(lazily(load, 'sync'));
}
