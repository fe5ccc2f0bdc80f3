import { costOf, type Spending, type SpendingReport, tokensOf } from '#contract/spending';
import { table } from '../terminal/table.js';

/** The paragraphs of `dibs usage` about runners. None where no runner has worked. */
export function spendingInWords({ total, byMember, byRuntime, byIssue, issueCount }: SpendingReport): string[] {
  if (issueCount === 0) return [];
  const tableOf = (heading: string, rows: [string, Spending][]): string =>
    table(
      [heading, 'ROUNDS', 'REVIEWS', 'TOKENS', 'COST'],
      rows.map(([name, row]) => [name, row.rounds, row.reviews, tokensOf(row), costOf(row)]),
    );
  const rest = issueCount > byIssue.length ? `\nand ${issueCount - byIssue.length} more; see one with --issue` : '';
  return [
    tableOf('RUNTIME', [...byRuntime.map((row): [string, Spending] => [row.runtime, row]), ['(all)', total]]),
    tableOf(
      'MEMBER',
      byMember.map((row) => [row.member, row]),
    ),
    tableOf(
      'ISSUE',
      byIssue.map((row) => [row.identifier, row]),
    ) + rest,
  ];
}
