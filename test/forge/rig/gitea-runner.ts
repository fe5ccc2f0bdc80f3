import { gitea } from './gitea.js';
import type { GiteaRepository } from './gitea.js';
import { eventually } from '#forge/testing/forge-suite';

/** Plays a runner of Gitea Actions: takes the repository's waiting job, prints these lines, and fails it. */
export async function failJob(repository: GiteaRepository, lines: string[]) {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  const call = async (method: string, body: object) => {
    const url = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method}: ${await response.text()}`);
    return response.json();
  };
  const { token } = await repository.api('POST', '/actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'runner', token, labels: ['linux'] });
  Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
  const id = await eventually(async () => (await call('FetchTask', {})).task.id);
  const time = new Date().toISOString();
  await call('UpdateLog', { taskId: id, index: 0, rows: lines.map((content) => ({ time, content })), noMore: true });
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', startedAt: time, stoppedAt: time } });
}
