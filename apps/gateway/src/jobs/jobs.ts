import { CommandHandler } from '@nestjs/cqrs';
import type { Arguments } from '#contract/operations';
import type { JobSummary } from '#contract/operations/jobs';
import { parkJob, recordGate, returnJob, startJob } from '#domain/jobs/jobs';
import { steerJob, stopJob } from '#domain/jobs/steering';
import type { DecisionContext } from '#domain/project/context';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { LiveOutputs } from './live-outputs.js';
import {
  GetJob,
  GetJobHandler,
  GetJobOutput,
  GetJobOutputHandler,
  ListJobs,
  ListJobsHandler,
  ReportJob,
  ReportJobHandler,
} from './watching.js';

type Change = 'start_job' | 'record_gate' | 'park_job' | 'return_job' | 'stop_job' | 'steer_job';

const decisions: { [Name in Change]: (context: DecisionContext, args: Arguments<Name>) => { job: JobSummary } } = {
  start_job: startJob,
  record_gate: recordGate,
  park_job: parkJob,
  return_job: returnJob,
  stop_job: stopJob,
  steer_job: steerJob,
};

export class ChangeJob<Name extends Change> extends Call<Name> {}

@CommandHandler(ChangeJob)
class ChangeJobHandler extends Handler {
  execute<Name extends Change>(call: ChangeJob<Name>): Promise<{ job: JobSummary }> {
    return this.decisions.inProject(call, (context) => decisions[call.operation](context, call.args));
  }
}

export const jobs = {
  calls: {
    start_job: ChangeJob<'start_job'>,
    record_gate: ChangeJob<'record_gate'>,
    park_job: ChangeJob<'park_job'>,
    return_job: ChangeJob<'return_job'>,
    stop_job: ChangeJob<'stop_job'>,
    steer_job: ChangeJob<'steer_job'>,
    report_job: ReportJob,
    list_jobs: ListJobs,
    get_job: GetJob,
    get_job_output: GetJobOutput,
  },
  providers: [ChangeJobHandler, ReportJobHandler, ListJobsHandler, GetJobHandler, GetJobOutputHandler, LiveOutputs],
} satisfies Capability;
