import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Result } from '#contract/operations';
import { jobLimits, type LiveOutput } from '#contract/operations/jobs';
import { interruptingNoteOf, jobOf } from '#domain/jobs/events';
import { heldJob } from '#domain/jobs/jobs';
import { maskedTail } from '#domain/model/masking';
import type { Call } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';

const maxJobs = 500;

/** The end of each running job's output, in this gateway's memory only. The job that reported longest ago goes first. */
@Injectable()
export class LiveOutputs {
  private readonly outputs = new LRUCache<string, { session: string; live: LiveOutput }>({ max: maxJobs });

  constructor(private readonly decisions: Decisions) {}

  async keep(call: Call<'report_job'>): Promise<Result<'report_job'>> {
    const issue = await this.decisions.inProject(call, (context) => heldJob(context, call.args).issue);
    const job = jobOf(issue)!;
    const { session, stopRequested } = job;
    const { step, round } = call.args;
    const output = maskedTail(call.args.output, jobLimits.liveOutputCharacters);
    this.outputs.set(issue.identifier, { session, live: { step, round, output, at: new Date().toISOString() } });
    return { stopRequested, interruptingNote: interruptingNoteOf(job) };
  }

  async show(call: Call<'get_job_output'>): Promise<Result<'get_job_output'>> {
    const issue = await this.decisions.inProject(call, ({ project }) => project.node(call.args.identifier).issue);
    const known = this.outputs.peek(issue.identifier);
    // An earlier job of the same issue had another session.
    return { live: known && known.session === issue.claim?.session ? known.live : null };
  }
}
