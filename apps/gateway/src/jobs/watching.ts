import { jobOf } from '#domain/jobs/events';
import { landingOf } from '#domain/model/issue';
import { Inject } from '@nestjs/common';
import { QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { jobLimits } from '#contract/operations/jobs';
import { jobSummaryOf, listJobs } from '#domain/jobs/describe';
import { heldJob } from '#domain/jobs/jobs';
import { maskedTail } from '#domain/jobs/masking';
import { Call } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { readCursor } from '../results/cursor.js';
import { LiveOutputs } from './live-outputs.js';

export class ReportJob extends Call<'report_job'> {}
export class ListJobs extends Call<'list_jobs'> {}
export class GetJob extends Call<'get_job'> {}
export class GetJobOutput extends Call<'get_job_output'> {}

@QueryHandler(ReportJob)
export class ReportJobHandler extends Handler {
  @Inject(LiveOutputs) private readonly outputs!: LiveOutputs;

  async execute(call: ReportJob): Promise<Result<'report_job'>> {
    const issue = await this.decisions.inProject(call, (context) => heldJob(context, call.args).issue);
    const { step, round } = call.args;
    const output = maskedTail(call.args.output, jobLimits.liveOutputCharacters);
    this.outputs.show(issue.identifier, jobOf(issue)!.session, { step, round, output, at: new Date().toISOString() });
    return { stopRequested: jobOf(issue)!.stopRequested };
  }
}

@QueryHandler(ListJobs)
export class ListJobsHandler extends Handler {
  execute(call: ListJobs): Promise<Result<'list_jobs'>> {
    const [after = 0] = readCursor(call.args.cursor, 1, 1) ?? [];
    return this.decisions.inProject(call, ({ project }) => listJobs(project, call.args.state, after));
  }
}

@QueryHandler(GetJobOutput)
export class GetJobOutputHandler extends Handler {
  @Inject(LiveOutputs) private readonly outputs!: LiveOutputs;

  async execute(call: GetJobOutput): Promise<Result<'get_job_output'>> {
    const issue = await this.decisions.inProject(call, ({ project }) => project.node(call.args.identifier).issue);
    return { live: issue.claim && this.outputs.of(issue.identifier, issue.claim.session) };
  }
}

@QueryHandler(GetJob)
export class GetJobHandler extends Handler {
  async execute(call: GetJob): Promise<Result<'get_job'>> {
    const { issue, settings } = await this.decisions.inProject(call, ({ project }) => ({
      issue: project.node(call.args.identifier).issue,
      settings: project.settings,
    }));
    if (!jobOf(issue)) return { job: null };
    const { gates, notes } = jobOf(issue)!;
    const texts = await this.decisions.presenterFor(call, {
      gatesIn: gates.map(({ position }) => position),
      notesIn: notes,
    });
    const job = {
      ...jobSummaryOf(issue),
      results: gates.map(({ position, ...result }) => ({
        ...result,
        output: (texts.event(position).data as { output: string }).output,
      })),
      notes: notes.map((position) => {
        const { actor, data } = texts.event(position);
        return { position, by: actor.member, note: data.note! };
      }),
      needsReview: !landingOf(issue)?.accepted && (settings.requireReview || issue.submission !== null),
    };
    return { job };
  }
}
