import type { Result } from '#contract/operations';
import { jobSummaryOf } from '#domain/jobs/describe';
import { jobOf } from '#domain/jobs/events';
import { landingOf } from '#domain/model/issue';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

export async function getJob(decisions: Decisions, call: Call<'get_job'>): Promise<Result<'get_job'>> {
  const { issue, settings } = await decisions.inProject(call, ({ project }) => ({
    issue: project.node(call.args.identifier).issue,
    settings: project.settings,
  }));
  if (!jobOf(issue)) return { job: null };
  const { gates, notes } = jobOf(issue)!;
  const texts = await decisions.presenterFor(call, {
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
