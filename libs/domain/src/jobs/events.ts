import type { GateName, GateOutcome, GateSummary } from '#contract/operations/jobs';
import { countInWords, dollarsInWords } from '#contract/spending';
import { type Correction, movedStart } from '../model/clock.js';
import { issueEventType } from '../model/events.js';
import { FeatureState, handoverOf, isOpen, type Issue, landingOf } from '../model/issue.js';
import { type Instant, iso } from '../model/time.js';
import { quote } from '../model/words.js';

/** What runners have done with an issue. */
export interface Job {
  session: string;
  worker: string;
  machine: string | null;
  /** The branch that it is to land on, without a remote's name. */
  base?: string;
  startedAt: Instant;
  /** The latest results. Their output stays in the log. */
  gates: (GateSummary & { position: number })[];
  /** Positions of the steering notes that no round has had yet. */
  notes: number[];
  /** The position of the last note that was to interrupt the worker. It counts while that note waits. */
  interruptingNote?: number;
  stopRequested: boolean;
  /** The commit of the last verify gate, if it passed. */
  verifiedCommit: string | null;
}

type GateResult = { gate: GateName; outcome: GateOutcome; round: number; commit?: string; exitCode?: number };

type Usage = { step: 'work' | 'review'; round: number; runtime: string; tokens?: number; costUsd?: number };

const gatesKept = 16;
const jobState = new FeatureState<Job | null>('job', null);

export const jobOf = (issue: Issue): Job | null => jobState.of(issue);

export function interruptingNoteOf({ notes, interruptingNote }: Job): number | null {
  return notes.find((note) => note === interruptingNote) ?? null;
}

export const jobEvents = {
  JobStarted: issueEventType<{ worker: string; machine?: string; base?: string }>({
    version: 1,
    words: ({ worker, machine }) => `started the worker ${worker}${machine ? ` on ${machine}` : ''}`,
    evolve(issue, { at, actor, data: { worker, machine = null, base } }) {
      const earlier = jobOf(issue) ?? { gates: [], verifiedCommit: null, notes: [], stopRequested: false };
      jobState.set(issue, {
        ...earlier,
        ...(base && { base }),
        session: actor.session!,
        worker,
        machine,
        startedAt: at,
      });
    },
  }),
  GateRecorded: issueEventType<GateResult & { output: string; notesUpTo?: number }>({
    version: 1,
    texts: ['output'],
    words: ({ gate, outcome, round, commit }) =>
      `${gate} ${outcome} in round ${round}${commit ? `, at ${commit}` : ''}`,
    isBookkeeping: true,
    evolve(issue, { at, position, data }) {
      const { gate, outcome, round, commit = null, exitCode = null, notesUpTo = 0 } = data;
      const { gates, notes } = jobOf(issue)!;
      change(issue, {
        gates: [...gates, { gate, outcome, round, commit, exitCode, at: iso(at), position }].slice(-gatesKept),
        notes: notes.filter((note) => note > notesUpTo),
        ...(gate === 'verify' && { verifiedCommit: outcome === 'passed' ? commit : null }),
      });
    },
  }),
  UsageRecorded: issueEventType<Usage>({
    version: 2,
    words: ({ step, round, runtime, tokens, costUsd }) =>
      `ran the ${step === 'work' ? 'worker' : 'reviewer'} ${runtime} in round ${round}` +
      (tokens === undefined ? '' : `, with ${countInWords(tokens)} tokens`) +
      (costUsd === undefined ? '' : `, for ${dollarsInWords(costUsd)}`),
    isBookkeeping: true,
    evolve: null,
  }),
  JobSteered: issueEventType<{ note: string; interrupt?: true }>({
    version: 1,
    texts: ['note'],
    words: ({ note, interrupt }) =>
      `${interrupt ? 'interrupted the worker with a note' : 'left a note for the next round'}: ${quote(note)}`,
    feedback: (_data, before) => (before.status === 'blocked' ? 'answer' : 'comment'),
    evolve: (issue, { position, data }) =>
      change(issue, {
        notes: [...jobOf(issue)!.notes, position],
        ...(data.interrupt && { interruptingNote: position }),
      }),
  }),
  JobStopRequested: issueEventType<Record<never, never>>({
    version: 1,
    words: () => 'asked the runner to stop the job',
    evolve: (issue) => change(issue, { stopRequested: true }),
  }),
};

/** What a change of status, by any event, means for the issue's job. */
export function followJob(issue: Issue, before: Issue): void {
  const job = jobOf(issue);
  if (!job || (issue.status === before.status && issue.parking === before.parking)) return;
  if (!isOpen(before)) return jobState.set(issue, null);

  const landing = landingOf(issue);
  if (landing && !landing.accepted)
    issue.handedOver = handoverOf({ commit: landing.commit, machine: job.machine ?? undefined });
  // A stop outlives a dead runner's claim, so that the next runner heeds it.
  change(issue, { stopRequested: job.stopRequested && (issue.status === 'todo' || issue.status === 'doing') });
}

function change(issue: Issue, changes: Partial<Job>): void {
  jobState.set(issue, { ...jobOf(issue)!, ...changes });
}

export function retimeJob(issue: Issue, correction: Correction): void {
  const job = jobState.of(issue);
  if (job) jobState.set(issue, { ...job, startedAt: movedStart(job.startedAt, correction) });
}
