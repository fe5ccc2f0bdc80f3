import type { Result } from '#contract/operations';
import { jobSummaryOf } from '#domain/jobs/describe';
import { jobOf } from '#domain/jobs/events';
import { landingOf } from '#domain/model/issue';
import { textIn } from '#domain/project/catalogue';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

export async function getJob(decisions: Decisions, call: Call<'get_job'>): Promise<Result<'get_job'>> {
  const { issue, settings } = await decisions.inProject(call, ({ project }) => ({
    issue: project.node(call.args.identifier).issue,
    settings: project.settings,
  }));
  const state = jobOf(issue);
  if (!state) return { job: null };
  const { gates, notes } = state;
  const { event } = decisions.presenterFor(call);
  const job = {
    ...jobSummaryOf(issue),
    results: await Promise.all(
      gates.map(async ({ position, ...result }) => ({ ...result, output: textIn(await event(position))! })),
    ),
    notes: (await Promise.all(notes.map(event))).map(({ position, actor, data }) => ({
      position,
      by: actor.member,
      note: data.note!,
    })),
    needsReview: !landingOf(issue)?.accepted && (settings.requireReview || issue.submission !== null),
  };
  return { job };
}
