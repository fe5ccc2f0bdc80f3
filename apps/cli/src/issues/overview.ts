import { bindingTo, chosenServer, connect, connectToProject, type ProjectOptions } from '#agent/connection';
import { countNames, type Standing } from '#contract/results';
import { type WaitingFor, waitInWords } from '#contract/vocabulary';
import { describeQuestions } from '../inbox/questions.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { mergeQueueInWords } from './merge-queue-words.js';

/** `dibs inbox` has more. */
const questionsShown = 10;

const wording: Partial<Record<Standing, string>> = {
  blocked: 'blocked by other issues',
  needsPerson: 'for a person',
  awaitingReview: 'awaiting review',
  otherLanes: 'in other lanes',
  otherRoles: 'for other staff of the org chart',
  otherRepositories: 'in other repositories',
};

export async function status(options: OutputOptions & ProjectOptions): Promise<void> {
  const client = await connectToProject(options);
  let page = await client.call('queue_status', {});
  const { counts, waitingFor, landing, claims } = page;
  while (page.nextCursor !== null) {
    page = await client.call('queue_status', { cursor: page.nextCursor });
    claims.push(...page.claims);
  }
  const { project } = client.options;
  const queue = landing?.waiting ? await client.call('list_landings', {}) : undefined;
  const asked = waitingFor?.answer ? (await client.call('inbox', {})).questions : [];
  const questions = asked.slice(0, questionsShown);
  printResult(options, { project, counts, waitingFor, landing, claims, questions }, () => {
    const others = ([...countNames, 'otherRoles', 'otherRepositories'] as const).filter(
      (name) => name !== 'ready' && counts[name],
    );
    const summary = [`${counts.ready} ready`, ...others.map((name) => `${counts[name]} ${wording[name] ?? name}`)].join(
      ', ',
    );
    const rows = claims.map((one) => [
      one.identifier,
      one.member,
      one.runtime ?? null,
      one.machine ?? null,
      timeLeft(one.claimExpiresAt),
      one.title,
    ]);
    const held =
      rows.length > 0 ? `\n\n${table(['ISSUE', 'MEMBER', 'RUNTIME', 'MACHINE', 'LEASE', 'TITLE'], rows)}` : '';
    // A server of release 0.1.0 does not say what they wait for.
    const waits = Object.entries(waitingFor ?? {}).flatMap(([name, count]) =>
      count > 0 ? `${count} ${waitInWords[name as WaitingFor]}` : [],
    );
    return [
      `${project}: ${summary}${waits.length > 0 ? `\nOf the parked: ${waits.join(', ')}` : ''}${held}`,
      ...(queue ? [mergeQueueInWords(queue)] : []),
      ...describeQuestions(questions, (waitingFor?.answer ?? 0) - questions.length),
    ].join('\n\n');
  });
}

function timeLeft(until: string): string {
  const seconds = Math.max(0, Math.round((Date.parse(until) - Date.now()) / 1000));
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

export async function whoami(options: OutputOptions & ProjectOptions): Promise<void> {
  const client = (options.project ?? bindingTo(chosenServer())) ? await connectToProject(options) : connect();
  const me = await client.call('whoami', {});
  const { url } = client.options;
  printResult(
    options,
    { ...me, url },
    () =>
      `${me.member} (${me.role}) at ${url}, with the ${me.kind} key ${me.keyId}. Project: ${me.project ?? 'none chosen'}.`,
  );
}
