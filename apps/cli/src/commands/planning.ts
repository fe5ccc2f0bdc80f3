import type { Command } from 'commander';
import { connectForIssue, connectToProject, type ProjectOptions } from '#agent/connection';
import { Refusal } from '#contract/refusal';
import type { Plan } from '#contract/results';
import { spendingInWords } from '../runs/spending-words.js';
import { examples, projectOption, wholeNumber } from '../terminal/options.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { statusInWords } from '../terminal/status-words.js';
import { table } from '../terminal/table.js';

type Options = OutputOptions & ProjectOptions;

export function definePlanning(program: Command): void {
  program
    .command('plan')
    .description('show the coming waves, the critical path, and how many agents the backlog can keep busy')
    .addOption(projectOption())
    .option('--agents <n>', 'plan for this many agents (default: as many as there is work for)', wholeNumber(1, 10_000))
    .addHelpText('after', examples('dibs plan', 'dibs plan --agents 4'))
    .action(async (options: Options & { agents?: number }) => {
      const plan = await (await connectToProject(options)).call('plan', { agents: options.agents });
      printResult(options, plan, () => describePlan(plan));
    });

  program
    .command('usage')
    .description("show claims, completions and lapses, and runners' rounds, tokens and cost")
    .addOption(projectOption())
    .option('--since <time>', 'count from this date or time (ISO 8601)')
    .option('--issue <id>', 'only the rounds, tokens and cost of this issue')
    .addHelpText(
      'after',
      '\nA completion is a claim that ended with its issue done, in review or awaiting landing.\nSo a reviewed issue counts once for its author and once for its reviewer.',
    )
    .addHelpText('after', examples('dibs usage --since 2027-01-01', 'dibs usage --issue ACME-27'))
    .action(showUsage);
}

async function showUsage(options: Options & { since?: string; issue?: string }): Promise<void> {
  const { since, issue: identifier } = options;
  const client = await connectForIssue(options, identifier);
  if (identifier !== undefined) {
    const spending = await client.call('spending', { since, identifier });
    return printResult(
      options,
      { spending },
      () => spendingInWords(spending).join('\n\n') || 'No worker has run for it.',
    );
  }
  const { usage } = await client.call('usage', { since });
  const spending = await client.call('spending', { since }).catch((error: unknown) => {
    // An older server does not have it.
    if (error instanceof Refusal && error.code === 'NOT_FOUND') return null;
    throw error;
  });
  const rows = usage.map((row) => [row.member, row.runtime, row.claims, row.completions, row.lapses]);
  const claims = table(['MEMBER', 'RUNTIME', 'CLAIMS', 'COMPLETIONS', 'LAPSES'], rows);
  printResult(options, { usage, spending }, () =>
    [claims, ...(spending ? spendingInWords(spending) : [])].join('\n\n'),
  );
}

function describePlan(plan: Plan): string {
  const more = (shown: number, total: number, what: string): string[] =>
    total > shown ? [`and ${total - shown} more${what}`] : [];
  const marked = (identifier: string): string =>
    plan.sharing?.identifiers.includes(identifier) ? `${identifier}*` : identifier;
  const waves = plan.waves.map(({ size, issues }, index) => {
    const shown = issues.slice(0, 8).map(({ identifier }) => marked(identifier));
    return [index + 1, size, [...shown, ...more(shown.length, size, '')].join(' ')];
  });
  const left = plan.complete ? 'wait for a person' : 'lie beyond what one plan looks at';
  const path = plan.criticalPath.map((one) => [one.identifier, statusInWords(one), one.title]);
  return [
    `${plan.planned} issues in ${plan.waveCount} waves, if each takes equally long. ${plan.unplanned} more ${left}.`,
    `That keeps ${plan.meanAgents} agents busy on average, and ${plan.peakAgents} at most.`,
    ...(plan.sharing ? ['The schedule is throughput: among equals, what holds up the most work goes first.'] : []),
    ...(plan.sharing?.count
      ? [
          `A * marks an issue that shares a file in flight, since waiting would leave agents idle: ${plan.sharing.count} in all.`,
        ]
      : []),
    ...(waves.length > 0
      ? ['', table(['WAVE', 'SIZE', 'ISSUES'], waves), ...more(waves.length, plan.waveCount, ' waves')]
      : []),
    ...(path.length > 0
      ? [
          '',
          table(['CRITICAL PATH', 'STATUS', 'TITLE'], path),
          ...more(path.length, plan.criticalPathLength, ' issues'),
        ]
      : []),
  ].join('\n');
}
