import type { Command } from 'commander';
import type { HistoryOptions } from '../audit/run-history.js';
import type { LogOptions } from '../audit/run-log.js';
import type { VerifyOptions } from '../audit/run-verify.js';
import type { ExportOptions } from '../backup/run-export.js';
import type { StoreOptions } from '../backup/stores.js';
import { examples, projectOption, repeated, wholeNumber } from '../terminal/options.js';
import type { OutputOptions } from '../terminal/output.js';

const insteadOfServer = 'open that store, and not a server; it needs no key, and SQLite needs its server stopped';

export function defineAudit(program: Command): void {
  program
    .command('history')
    .description("show an issue's timeline, and the issue as it stood")
    .argument('<id>', 'the issue')
    .option('--at <time>', 'only up to that time, in ISO 8601')
    .addOption(projectOption())
    .addHelpText('after', examples('dibs history ACME-27', 'dibs history ACME-27 --at 2027-03-01T17:00:00Z'))
    .action(async (id: string, options: HistoryOptions) =>
      (await import('../audit/run-history.js')).runHistory(id, options),
    );
  defineTrail(program.command('audit').description('read and verify the event logs'));
  defineBackup(program);
}

function defineTrail(audit: Command): void {
  audit
    .command('log')
    .description("list a project's events, newest first")
    .addOption(projectOption())
    .option('--directory', 'list the events about members, keys and projects instead')
    .option('--actor <who>', 'a member, a key id, an agent session as KEY_ID:NAME, or dibs for lapses')
    .option('--type <type>', 'an event type, such as IssueClaimed')
    .option('--issue <id>', 'one issue')
    .option('--since <time>', 'from that time on, in ISO 8601')
    .option('--until <time>', 'up to that time')
    .option('--oldest-first', 'start with the oldest')
    .option('--limit <n>', 'how many to list', wholeNumber(1, 100_000), 50)
    .option('--cursor <cursor>', 'go on after an earlier listing')
    .addHelpText(
      'after',
      examples('dibs audit log --type LeaseExpired', 'dibs audit log --directory --since 2027-03-01'),
    )
    .action(async (options: LogOptions) => (await import('../audit/run-log.js')).runLog(options));

  withStoreOptions(audit.command('verify'), insteadOfServer)
    .description("replay the logs, and check the hash chain, the queue's invariants and the views")
    .argument('[file]', 'an export, to verify with no server')
    .addOption(projectOption())
    .option('--expect <head>', 'a head noted earlier, which its log must still hold; repeatable', repeated)
    .addHelpText(
      'after',
      examples('dibs audit verify', 'dibs audit verify backup.jsonl --expect project-ACME:812:HASH'),
    )
    .action(async (file: string | undefined, options: VerifyOptions) =>
      (await import('../audit/run-verify.js')).runVerify(file, options),
    );
}

function defineBackup(program: Command): void {
  withStoreOptions(program.command('export'), insteadOfServer)
    .description('back up the whole installation, while it runs')
    .argument('<file>', 'where to write it, as JSON Lines')
    .option('--force', 'replace the file if it exists')
    .addHelpText('after', examples('dibs export backup.jsonl'))
    .action(async (file: string, options: ExportOptions) =>
      (await import('../backup/run-export.js')).runExport(file, options),
    );

  withStoreOptions(program.command('restore'), 'the empty store to fill (default: DIBS_STORE, or in DIBS_HOME)')
    .description('restore an export into an empty store')
    .argument('<file>', 'what `dibs export` wrote')
    .addHelpText('after', examples('dibs restore backup.jsonl', 'dibs restore backup.jsonl --store postgres://db/dibs'))
    .action(async (file: string, options: OutputOptions & StoreOptions) =>
      (await import('../backup/run-restore.js')).runRestore(file, options),
    );

  withStoreOptions(program.command('rebuild'), insteadOfServer)
    .description('make the SQL views again from the logs, and drop the snapshots')
    .action(async (options: OutputOptions & StoreOptions) =>
      (await import('../backup/run-rebuild.js')).runRebuild(options),
    );
}

function withStoreOptions(command: Command, meaning: string): Command {
  return command
    .option('--store <url>', meaning)
    .option('--read-store <url>', 'where its SQL views are (default: beside the events)');
}
