import type { DibsClient } from '#contract/client';
import type { Questions } from '../terminal/questions.js';

/** For a new project. Returns a line for the report. */
export async function offerSchedule(client: DibsClient, project: string, ask: Questions): Promise<string> {
  const isWanted = await ask.confirm(
    'Schedule for throughput? What holds up the most work goes first, and agents share a file rather than stand idle.',
  );
  if (!isWanted) return `The oldest issue goes first. To change that: dibs project set ${project} schedule=throughput`;
  await client.call('change_settings', { schedule: 'throughput' });
  return `What holds up the most work goes first. To change that: dibs project set ${project} schedule=oldest`;
}
