import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { previewSettingsOf } from '#agent/home/preview-settings';
import { PreviewRecord } from '#agent/previews/records';
import { maskSecrets } from '#domain/model/masking';
import { homeCheckout } from '#workspace/worktrees/list';
import { worktreeEnvironment } from '#workspace/worktrees/open';
import { inScratchWorktree, type Scratch } from '#workspace/worktrees/scratch';
import type { Place } from '../commands/command-runner.js';
import { commandEnvironment, secretsInEnvironment } from '../commands/environment.js';
import { inSandbox } from '../commands/sandboxing.js';
import type { Exit } from '../commands/supervise.js';
import { Transcript } from '../commands/transcript.js';
import { type Copy, makeCopy } from '../databases/copies.js';
import { superviseWith } from '../databases/with-database.js';
import { forgeSecretsIn, withoutForgeLogins } from '../org/forge-variables.js';
import { clientOf, stopPreviews, withdrawAddress, worktreeNameOf } from './cleanup.js';
import { freePort, Front } from './front.js';
import { IssueLine } from './issue-line.js';
import { previewsToStop } from './room.js';

const tickMs = 100;
const askQueueEveryMs = 2000;
const setupTimeoutMs = 15 * 60_000;
/** The longest that a timer can wait: about 25 days. */
const appTimeoutMs = 2 ** 31 - 1;
const logEndCharacters = 2000;

/** Runs one preview, from its worktree and database to their removal. */
export class Host {
  private readonly ending = new AbortController();
  private readonly signal = this.ending.signal;
  private readonly front = new Front();
  private readonly transcript: Transcript;
  private readonly issue: IssueLine;
  private readonly scratch: string;
  private readonly warnings: string[] = [];
  private database: Copy | undefined;
  /** Set once the app answers. */
  private url: string | undefined;
  private failure: string | undefined;

  constructor(
    private readonly record: PreviewRecord,
    private readonly key: string,
  ) {
    this.transcript = new Transcript(record.log, [key, ...secretsInEnvironment()]);
    this.issue = new IssueLine(clientOf(record.order, key), record, this.signal);
    this.scratch = join(record.folder, 'scratch');
  }

  stop(): void {
    this.ending.abort();
  }

  async run(): Promise<void> {
    const { record, signal } = this;
    const { repository, commit } = record.order;
    const watchers = [
      this.stopWhen(tickMs, () => record.isAskedToStop),
      this.stopWhen(askQueueEveryMs, () => this.issue.isOver(this.url)),
    ];
    try {
      await this.makeRoom();
      const request = { name: worktreeNameOf(record.order), commit, signal };
      await inScratchWorktree(repository, request, (worktree) => this.serveIn(worktree));
    } catch (error) {
      this.fail((error as Error).message);
    }
    this.stop();
    await Promise.all(watchers);
    if (this.failure === undefined) return record.erase();
    if (record.order.isOfHandover && !this.url) await this.issue.tellFailure(this.failure);
    record.saveStatus({ state: 'failed', error: this.failure });
  }

  private get settings(): ReturnType<typeof previewSettingsOf> {
    return previewSettingsOf(this.record.order.repository.mainCheckout);
  }

  /** The first cause counts. What goes wrong after a stop is no failure. */
  private fail(cause: string): void {
    if (this.signal.aborted) return;
    const logEnd = this.transcript.last(logEndCharacters).trim();
    this.failure = maskSecrets(cause) + (logEnd && `\nThe end of its log:\n${logEnd.replace(/^/gm, '  | ')}`);
    this.stop();
  }

  private async stopWhen(everyMs: number, isOver: () => boolean | Promise<boolean>): Promise<void> {
    while (!this.signal.aborted) {
      if (await isOver()) this.stop();
      await pause(everyMs, undefined, { signal: this.signal }).catch(() => undefined);
    }
  }

  private async makeRoom(): Promise<void> {
    const { max } = this.settings;
    const { replaced, surplus } = previewsToStop(PreviewRecord.all(), max);
    const leaving = [...replaced, ...surplus];
    if (leaving.some(({ id }) => id === this.record.id)) this.stop();
    this.signal.throwIfAborted();
    for (const { order } of surplus)
      this.warnings.push(`The preview of ${order.identifier} was stopped, since this machine runs at most ${max}.`);
    await stopPreviews(leaving, this.signal);
  }

  private async serveIn(worktree: Scratch): Promise<void> {
    const { record, scratch, signal } = this;
    const { identifier, branch, repository, setup } = record.order;
    const { database: template, host } = this.settings;
    try {
      signal.throwIfAborted();
      mkdirSync(scratch, { recursive: true });
      const { url, port } = await this.front.listen(host, worktree.ports);
      const ports = { first: await freePort({ ...worktree.ports, last: port - 1 }), last: port - 1 };
      const home = await homeCheckout(repository);
      const facts = worktreeEnvironment({ identifier, branch, path: worktree.path, home, ports });
      const own = { HOST: '127.0.0.1', DIBS_PREVIEW_URL: url, DIBS_SCRATCH: scratch, DIBS_STEP: 'preview' };
      const place = { path: worktree.path, env: { ...facts, ...own, PWD: worktree.path } };
      if (template)
        this.database = await makeCopy({ template, checkout: repository.mainCheckout, identifier, scratch, signal });
      if (setup) await this.setUp(setup, place);
      await this.serve(place, ports.first, url);
    } finally {
      this.front.close();
      if (this.url) await withdrawAddress(record, this.key);
      await this.database?.drop();
    }
  }

  private async setUp(command: string, place: Place): Promise<void> {
    const exit = await this.runCommand(command, place, setupTimeoutMs);
    if (exit.exitCode !== 0 || exit.fault) this.fail(`The setup command ${endInWords(exit)}.`);
    this.signal.throwIfAborted();
  }

  private async serve(place: Place, port: number, url: string): Promise<void> {
    const app = this.runCommand(this.record.order.start, place, appTimeoutMs).then((exit) => {
      const advice = exit.exitCode === 0 ? ' It must stay in the foreground.' : '';
      this.fail(`The start command ${endInWords(exit)}${this.url ? '' : ' before it listened on $PORT'}.${advice}`);
    });
    try {
      await this.awaitApp(port);
      await this.keepWhileUsed(url);
    } catch (error) {
      this.fail((error as Error).message);
    }
    this.stop();
    await app;
  }

  private async awaitApp(port: number): Promise<void> {
    const { startSeconds } = this.settings;
    const deadline = performance.now() + startSeconds * 1000;
    while (!(await this.front.reach(port))) {
      if (performance.now() > deadline) {
        const next = 'Have it use that variable, or allow more time with `dibs preview config --start-seconds`';
        throw new Error(`The app did not listen on $PORT (${port}) within ${startSeconds} s. ${next}.`);
      }
      await pause(tickMs, undefined, { signal: this.signal });
    }
  }

  private async keepWhileUsed(url: string): Promise<void> {
    const { front, record, warnings } = this;
    const idleMs = this.settings.idleMinutes * 60_000;
    warnings.push(...(await this.issue.show(url)));
    this.url = url;
    front.usedAtMs = Date.now();
    let use = { atMs: front.usedAtMs, seenAt: performance.now() };
    for (let savedMs = 0; use.atMs !== front.usedAtMs || performance.now() - use.seenAt < idleMs;) {
      if (use.atMs !== front.usedAtMs) use = { atMs: front.usedAtMs, seenAt: performance.now() };
      if (savedMs !== front.usedAtMs && !record.isAskedToStop) {
        savedMs = front.usedAtMs;
        record.saveStatus({ state: 'running', url, usedAtMs: savedMs, warnings });
      }
      await pause(5 * tickMs, undefined, { signal: this.signal });
    }
  }

  private runCommand(command: string, { path, env }: Place, timeoutMs: number): Promise<Exit> {
    const { repository, identifier, isRolesWork } = this.record.order;
    const all = commandEnvironment([this.key], env);
    const launch = {
      command,
      cwd: path,
      env: isRolesWork ? withoutForgeLogins(all, forgeSecretsIn(all)) : all,
      timeoutMs,
      // The log is bounded by itself.
      maxOutputBytes: Infinity,
      signal: this.signal,
      onOutput: (text: string) => this.transcript.add(text),
    };
    const context = { repository, options: {}, say: (text: string) => void this.warnings.push(text) };
    const step = { identifier, writable: [this.scratch] };
    return inSandbox(context, step, launch, (inside) => superviseWith(inside, this.database));
  }
}

function endInWords({ exitCode, fault }: Exit): string {
  if (fault === 'timed-out') return 'ran out of time';
  if (fault === 'command-missing') return 'names a program that is missing, and ended';
  return exitCode === undefined ? 'was ended by a signal' : `exited with ${exitCode}`;
}
