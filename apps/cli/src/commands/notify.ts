import { type Command, InvalidArgumentError, Option } from 'commander';
import { channelFormats, defaultNoticeKinds, type NoticeKind, noticeKinds } from '#contract/notifications';
import { lazily, projectCommand } from '../terminal/options.js';

const load = (): Promise<typeof import('../notifications/channels.js')> => import('../notifications/channels.js');

export function defineNotify(program: Command): void {
  const notify = program.command('notify').description('be told in a chat, or by a webhook, when a person is needed');

  projectCommand(
    notify,
    'add',
    'send notifications to an address',
    'dibs notify add https://example.com/hook --on question --on drained',
    'dibs notify add - --format slack < slack-url.txt',
  )
    .argument(
      '<url>',
      'the address, or - to read it from standard input; a user and password in it are sent as basic authentication',
    )
    .addOption(new Option('--format <format>', 'default: by its host, or else webhook').choices(channelFormats))
    .option('--on <kind>', `${noticeKinds.join(', ')}; repeatable (default: ${defaultNoticeKinds.join(', ')})`, kinds)
    .action(lazily(load, 'addChannel'));

  projectCommand(notify, 'list', 'list the channels, and whether they work', 'dibs notify list').action(
    lazily(load, 'listChannels'),
  );

  projectCommand(notify, 'test', 'send a test to one channel, or to all', 'dibs notify test')
    .argument('[id]', 'as `dibs notify list` shows it')
    .action(lazily(load, 'testChannels'));

  projectCommand(notify, 'remove', 'end a channel, and erase its address', 'dibs notify remove ch-1a2b3c4d')
    .argument('<id>', 'as `dibs notify list` shows it')
    .action(lazily(load, 'removeChannel'));
}

function kinds(text: string, earlier: NoticeKind[] = []): NoticeKind[] {
  const named = text.split(',') as NoticeKind[];
  if (named.every((kind) => noticeKinds.includes(kind))) return [...new Set([...earlier, ...named])];
  throw new InvalidArgumentError(`The kinds are ${noticeKinds.join(', ')}.`);
}
