import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { headsOf } from '#backup/stored-logs';
import { verifyStore } from '#backup/verify-store';
import type { Result } from '#contract/operations';
import type { Progress, Verification } from '#contract/operations/audit';
import { Refusal } from '#contract/refusal';
import { notedHead } from '#domain/audit/verifier';
import { projectLog } from '#domain/model/events';
import { Engine } from '#engine/engine';
import { SqlViews } from '#views/sql-views';
import type { Call } from '../calls/call.js';

const maxUnfinishedRuns = 4;
const resultLifeMs = 5 * 60_000;

interface Run {
  progress: Progress;
  result: Promise<Verification>;
}

/** Runs take turns, because each holds a second copy of a project in memory. One outlives the call that starts it. */
@Injectable()
export class Verifications {
  private readonly runs = new Map<string, Run>();
  private unfinishedRuns = 0;
  private lastRun: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Engine,
    private readonly views: SqlViews,
  ) {}

  /** Waits for the run that the call names, which it starts if there is none. */
  async follow(call: Call<'audit_verify'>): Promise<Result<'audit_verify'>> {
    // A gateway that does not know the run starts its own under that name, so any of them may take the next call.
    const { run: id = randomUUID(), expect, waitSeconds } = call.args;
    const key = JSON.stringify([id, call.context.project, expect]);
    const run = this.runs.get(key) ?? this.start(key, call);

    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<void>((resolve) => (timer = setTimeout(resolve, waitSeconds * 1000)));
    try {
      const verification = await Promise.race([run.result, timeout]);
      if (!verification) return { finished: false, run: id, progress: run.progress };
      this.runs.delete(key);
      return { finished: true, ...verification };
    } catch (error) {
      this.runs.delete(key);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private start(key: string, call: Call<'audit_verify'>): Run {
    if (this.unfinishedRuns === maxUnfinishedRuns)
      throw new Refusal('OVERLOADED', `${maxUnfinishedRuns} verifications are under way. Try again when one is done.`);
    const progress = { done: 0, total: 0 };
    const run = { progress, result: this.lastRun.then(() => this.verify(call, progress)) };
    const finish = (): void => {
      this.unfinishedRuns--;
      setTimeout(() => this.runs.get(key) === run && this.runs.delete(key), resultLifeMs).unref();
    };
    this.unfinishedRuns++;
    this.lastRun = run.result.then(finish, finish);
    this.runs.set(key, run);
    return run;
  }

  private async verify(
    { args, context: { project } }: Call<'audit_verify'>,
    progress: Progress,
  ): Promise<Verification> {
    const { engine } = this;
    const logs = project === undefined ? undefined : [projectLog(project)];
    const projects = [...engine.projects.heads()].map(([prefix, head]) => ({ log: projectLog(prefix), head }));
    // What this gateway has folded must still be there. That shows a log that was cut or rewritten under it.
    const folded = [engine.directory, ...projects]
      .filter(({ log, head }) => head.position > 0 && (logs?.includes(log) ?? true))
      .map(({ log, head }) => notedHead({ log, ...head }));
    return verifyStore(engine.store, {
      heads: await headsOf(engine.store, logs),
      expect: [...folded, ...args.expect],
      views: this.views,
      onProgress: (now) => {
        if (engine.isStopping)
          throw new Refusal('UNAVAILABLE', 'The server is stopping. Verify again once it is back.');
        Object.assign(progress, now);
      },
    });
  }
}
