import { basename } from 'node:path';
import type { Command } from 'commander';
import { deliversByLanding } from '#agent/delivery/landings';
import { currentFolder } from '#agent/home/bindings';
import { homePath } from '#agent/home/home';
import { orgSettingsOf } from '#agent/home/org-settings';
import { readRunnerSettings, runnerSettingsOf, updateRunnerSettings } from '#agent/home/runner-settings';
import { Refusal } from '#contract/refusal';
import { standingRulesIn } from '#contract/rules';
import { agentFor } from '#runner/commands/presets';
import type { Assignment } from '#runner/jobs/briefs';
import type { Taken } from '#runner/jobs/take';
import { Admission, defaultBudget } from '#runner/machine/admission';
import { Staff } from '#runner/org/staff';
import { Runner } from '#runner/runner';
import { requireReports } from '#runner/usage/run-budget';
import type { Outcome, RunnerContext } from '#runner/context';
import { pushRemote } from '#workspace/repository/remotes';
import { requireRepository } from '#workspace/repository/repository';
import { wholeDetail } from '../issues/whole.js';
import { BackgroundRun, requireProgram, startInBackground, takeBackgroundId } from '../runs/background.js';
import { exitCodes, printResult } from '../terminal/output.js';
import { LiveView } from './live-view.js';
import { fileInstruction, reopenIssue } from './named-issue.js';
import { outageNotices } from './outages.js';
import { type GateFlags, onInterrupt, outcomeInWords, openContext } from './context.js';

interface RunFlags extends GateFlags {
  worker?: string;
  reviewer?: string;
  /** False with --no-org. */
  org: boolean;
  jobs: number;
  untilEmpty?: boolean;
  land?: boolean;
  pr?: boolean;
  label?: string[];
  issue?: string;
  answer?: string;
  machineJobs?: number;
  minFreeMemory?: number;
  background?: boolean;
  maxIssues?: number;
  maxMinutes?: number;
  maxTokens?: number;
  maxCost?: number;
  fixRounds?: number;
  limitWait?: number;
}

/** Nobody is there to start a background run again. */
const backgroundOutageMs = 24 * 3_600_000;

export async function run(instruction: string | undefined, flags: RunFlags, command: Command): Promise<void> {
  const misuse = (text: string): never => command.error(`error: ${text}`);
  if (instruction !== undefined && flags.issue !== undefined) misuse('Give an instruction or --issue, not both.');
  if (instruction?.trim() === '') misuse('The instruction is blank.');
  if (flags.answer !== undefined && flags.issue === undefined) misuse('--answer goes with --issue.');
  const backgroundId = takeBackgroundId();
  if (flags.background && !backgroundId) return startInBackground(flags);
  const { mainCheckout } = await requireRepository(currentFolder());
  const local = runnerSettingsOf(mainCheckout);
  const org = flags.org ? orgSettingsOf(mainCheckout) : undefined;
  const worker = (flags.worker ?? local.worker)?.trim();
  const staff = new Staff(worker ? agentFor(worker, 'worker') : undefined, org);
  if (staff.all.length === 0) misuse('Name a --worker: claude, codex, gemini, opencode or a shell command.');
  const reviewer = (flags.reviewer ?? local.reviewer)?.trim();
  const limits = {
    issues: flags.maxIssues,
    minutes: flags.maxMinutes,
    tokens: flags.maxTokens,
    costUsd: flags.maxCost,
  };
  const reviewingAgent = reviewer ? agentFor(reviewer, 'reviewer') : undefined;
  requireReports(limits, [...staff.all, reviewingAgent]);
  if (backgroundId) {
    for (const program of [worker, ...(org?.workers.values() ?? [])]) requireProgram('worker', program);
    requireProgram('reviewer', reviewer);
    if (flags.pr) requireProgram('program', 'gh');
  }

  const {
    context: plain,
    caller,
    isDelivering,
  } = await openContext(flags, { identifier: flags.issue, lands: flags.land, failsAtOnce: flags.background });
  if (flags.pr && !(await pushRemote(plain.repository)))
    throw new Refusal('INVALID', '--pr needs a remote to push to. Add one with git remote add.');
  const view = new LiveView(backgroundId !== undefined);
  const say = (text: string): void => view.say(text);
  const retryMs = backgroundId ? backgroundOutageMs : plain.client.options.retryMs;
  const client = plain.client.with({ staffing: staff.staffing, retryMs, onRetry: outageNotices(say) });
  const context: RunnerContext = { ...plain, client, org, say };
  const delivers = isDelivering && (await deliversByLanding(caller));
  context.options.delivery = flags.pr ? 'pull-request' : flags.land || delivers ? 'land' : 'park';
  context.options.endsWithDelivery = delivers && !flags.land;
  context.options.pushesBranches = delivers && !flags.pr;
  context.options.reviewer = reviewingAgent;
  context.options.fixRounds = flags.fixRounds;
  const admission = await admissionFor(context, flags);
  let issue: string | undefined;
  if (instruction !== undefined) issue = await fileInstruction(caller, instruction, flags.label);
  else if (flags.issue !== undefined) issue = await reopenIssue(caller, flags.issue, flags.answer);

  const latest = new Map<string, Outcome>();
  const runner: Runner = new Runner(context, admission, {
    staff,
    jobs: flags.jobs,
    untilEmpty: flags.untilEmpty ?? false,
    labels: flags.label,
    issue,
    limits,
    limitWaitSeconds: flags.limitWait,
    onUnderWay: () => background?.underWay(),
    assignmentOf: (grant) => assignmentOf(context, grant),
    onOutcome: (outcome) => {
      latest.set(outcome.identifier, outcome);
      view.say(outcomeInWords(outcome));
    },
  });
  const facts = { worker: [...new Set(staff.all.map(({ name }) => name))].join(', '), issue, outcomes: latest };
  const background = backgroundId === undefined ? undefined : new BackgroundRun(backgroundId, context, runner, facts);
  let isInterrupted = false;
  onInterrupt(() => {
    isInterrupted = true;
    background?.stopping();
    view.say('Stopping: each job saves its work and gives its issue back.');
    runner.stop();
  });
  view.watch(runner);
  await runner.run().finally(() => view.close());

  const issues = [...latest.values()];
  const { end } = runner.budget;
  printResult(flags, { issues, budgetReached: end?.budget ?? null }, () =>
    [summaryOf(issues), ...(end ? [end.message] : [])].join('\n'),
  );
  if (issues.length === 0 && !isInterrupted && !end) process.exitCode = exitCodes.nothingReady;
  else if (issue && issues.some(({ outcome }) => outcome === 'held' || outcome === 'lost'))
    process.exitCode = exitCodes.failed;
}

async function admissionFor(context: RunnerContext, { machineJobs, minFreeMemory }: RunFlags): Promise<Admission> {
  if ((machineJobs ?? minFreeMemory) !== undefined) {
    await updateRunnerSettings(({ machine }) => {
      machine.jobs = machineJobs ?? machine.jobs;
      machine.freeMemoryMb = minFreeMemory ?? machine.freeMemoryMb;
    });
  }
  return new Admission(homePath('runner'), basename(context.folder), () => ({
    ...defaultBudget,
    ...readRunnerSettings().machine,
  }));
}

async function assignmentOf({ client, org }: RunnerContext, grant: Taken): Promise<Assignment> {
  const detail = await wholeDetail(client, grant.issue.identifier);
  const { closedBlockers, rules } = grant;
  // A job keeps the role that it began with, even if the issue is routed elsewhere meanwhile.
  const role = detail.role?.name === grant.role?.name ? detail.role : grant.role;
  return { ...detail, role: org && role, closedBlockers, standingRules: standingRulesIn(rules) };
}

function summaryOf(issues: Outcome[]): string {
  const lines = [...new Set(issues.map(({ outcome }) => outcome))].map((kind) => {
    const names = issues
      .filter(({ outcome }) => outcome === kind)
      .map(({ identifier, reason }) => (reason ? `${identifier} (${reason})` : identifier));
    return `${names.length} ${kind.replace('-', ' ')}: ${names.join(', ')}`;
  });
  return lines.join('\n') || 'No issue was run.';
}
