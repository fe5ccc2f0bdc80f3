import { text as readAll } from 'node:stream/consumers';
import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { ChannelFormat, NoticeKind } from '#contract/notifications';
import { exitCodes, type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { troubleInWords } from './trouble.js';

type Options = OutputOptions & ProjectOptions;

export async function addChannel(
  address: string,
  { format, on, ...options }: Options & { format?: ChannelFormat; on?: NoticeKind[] },
): Promise<void> {
  const client = await connectToProject(options);
  const url = address === '-' ? (await readAll(process.stdin)).trim() : address;
  const result = await client.call('add_channel', { url, format, kinds: on });
  const { channel, secret } = result;
  printResult(options, result, () =>
    [
      `Added the ${channel.format} channel ${channel.id}, for ${channel.kinds.join(', ')}.`,
      ...(secret ? [`Its signing secret is not shown again: ${secret}`] : []),
    ].join('\n'),
  );
  if (!options.json) printNotice(`Try it with \`dibs notify test ${channel.id}\`.`);
}

export async function listChannels(options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('list_channels', {});
  const { channels } = result;
  printResult(options, result, () => {
    if (channels.length === 0) return 'No notifications are sent. Add an address with `dibs notify add URL`.';
    const rows = channels.map(({ id, format, hint, kinds, state }) => [id, format, hint, kinds.join(','), state]);
    const troubles = channels.filter(({ state }) => state !== 'ok').map(troubleInWords);
    return [table(['ID', 'FORMAT', 'ADDRESS', 'ON', 'STATE'], rows), ...troubles].join('\n');
  });
}

export async function testChannels(id: string | undefined, options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('test_channels', { id });
  printResult(options, result, () =>
    result.tests.map((one) => `${one.id} ${one.delivered ? 'took the test' : `failed. ${one.problem}`}.`).join('\n'),
  );
  if (result.tests.some(({ delivered }) => !delivered)) process.exitCode = exitCodes.failed;
}

export async function removeChannel(id: string, options: Options): Promise<void> {
  const result = await (await connectToProject(options)).call('remove_channel', { id });
  printResult(options, result, () => `Removed ${result.channel.id}, and erased its address.`);
}
