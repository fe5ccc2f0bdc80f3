import { Module } from '@nestjs/common';
import { listJobs } from '#domain/jobs/describe';
import { parkJob, recordGate, recordUsage, returnJob, startJob } from '#domain/jobs/jobs';
import { steerJob, stopJob } from '#domain/jobs/steering';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import { getJob } from './get-job.js';
import { LiveOutputs } from './live-outputs.js';
import { spending } from './spending.js';

const bindings = [
  inProject('start_job', startJob),
  inProject('record_gate', recordGate),
  inProject('record_usage', recordUsage),
  inProject('park_job', parkJob),
  inProject('return_job', returnJob),
  inProject('stop_job', stopJob),
  inProject('steer_job', steerJob),
  inProject('list_jobs', (context, { state, cursor }) => listJobs(context, state, readCursor(cursor, 1)?.[0] ?? 0)),
  bind('get_job', Decisions, getJob),
  bind('spending', Decisions, spending),
  bind('report_job', LiveOutputs, (outputs, call) => outputs.keep(call)),
  bind('get_job_output', LiveOutputs, (outputs, call) => outputs.show(call)),
];

@Module({ imports: [CallsModule], providers: [LiveOutputs, ...handlersOf(bindings)] })
export class JobsModule {
  static readonly bindings = bindings;
}
