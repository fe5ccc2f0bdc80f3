import type { QueuedLanding } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { shareRepository } from '#contract/repositories';
import { fetchRemote } from '#workspace/repository/base';
import { contextFor, type Outcome, patience, type RunnerContext } from '../context.js';
import { removeIfFinished } from '../landing/close.js';
import { keyOf } from '../landing/retries.js';

/** Tells what becomes of shipped work, which the gateway follows, and cleans up after its merge. */
export class PullRequestWatch {
  private readonly watched = new Map<string, QueuedLanding>();

  constructor(
    private readonly context: RunnerContext,
    private readonly report: (outcome: Outcome) => void,
  ) {}

  get isWatching(): boolean {
    return this.watched.size > 0;
  }

  add(work: QueuedLanding): void {
    this.watched.set(work.identifier, work);
  }

  /** For work whose end someone else has told. */
  forget(identifier: string): void {
    this.watched.delete(identifier);
  }

  /** Has the gateway look at the forge now. Resolves to what is wrong with the connection, if anything is. */
  async askForRound(signal: AbortSignal): Promise<string | undefined> {
    const { client } = this.context;
    try {
      const { connections } = await client.call('sync_forge', {}, signal);
      const own = connections.filter(({ repository }) => shareRepository(repository, client.options.repository));
      return own.find(({ problem }) => problem)?.problem ?? undefined;
    } catch (error) {
      // Each issue then says that no forge is connected.
      if (error instanceof Refusal && error.code === 'NOT_FOUND') return undefined;
      throw error;
    }
  }

  /** `queue` is all that awaits landing in its scope. Resolves to whether any work has stopped waiting. */
  async look(queue: QueuedLanding[], signal: AbortSignal): Promise<boolean> {
    const present = new Set(queue.map(keyOf));
    const gone = [...this.watched.values()].filter((work) => !present.has(keyOf(work)));
    for (const work of gone) {
      this.forget(work.identifier);
      this.report(await this.endOf(work, signal));
    }
    for (const work of queue.filter(({ isShipped }) => isShipped)) {
      const { identifier, pullRequest } = work;
      this.add(work);
      const message = [pullRequest!.url, pullRequest!.message].filter(Boolean).join(' ');
      this.report({ identifier, outcome: 'awaiting-landing', message, pullRequest });
    }
    return gone.length > 0;
  }

  private async endOf(work: QueuedLanding, signal: AbortSignal): Promise<Outcome> {
    const { identifier } = work;
    const { issue, pullRequest, feedback, why } = await this.context.client.call('get_issue', { identifier }, signal);
    const told = (outcome: Outcome['outcome'], message: string): Outcome => ({
      identifier,
      outcome,
      message,
      pullRequest,
    });
    if (issue.status === 'done') {
      const context = await contextFor(this.context, work, signal);
      await fetchRemote(context.repository, patience(signal));
      await removeIfFinished(context, identifier);
      return told('landed', pullRequest?.state === 'merged' ? `${pullRequest.url} is merged.` : 'It is done.');
    }
    if (issue.waitingFor === 'person') return told('held', why.keptBack[0]!);
    if (issue.status === 'canceled') return told('lost', 'It is canceled.');
    const finding = feedback.findLast(({ at }) => at >= work.since)?.text.split('\n')[0];
    // The project has stopped delivering, which takes all work out of a lander's scope.
    if (issue.waitingFor === 'landing' && !finding) return told('awaiting-landing', 'This lander follows it no more.');
    return told('returned', [finding, 'It is back with its author.'].filter(Boolean).join('\n'));
  }
}
