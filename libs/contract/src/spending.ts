/** What runs of workers and reviewers used. A figure is null where none of those runs reported it. */
export interface Spending {
  /** Runs of a worker. */
  rounds: number;
  /** Runs of a reviewer. */
  reviews: number;
  /** Input, cached or not, and output. */
  tokens: number | null;
  costUsd: number | null;
  /** The runs that reported none. Above 0, the figure is only a lower bound. */
  runsWithoutTokens: number;
  runsWithoutCost: number;
}

export interface SpendingReport {
  total: Spending;
  byMember: (Spending & { member: string })[];
  byRuntime: (Spending & { runtime: string })[];
  /** Those with the most tokens first. */
  byIssue: (Spending & { identifier: string })[];
  /** How many issues there are, of which `byIssue` has the first. */
  issueCount: number;
}

export const countInWords = (count: number): string => count.toLocaleString('en-US');

/** A small cost keeps four places, so that it does not read as nothing. */
export function dollarsInWords(usd: number): string {
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  return `$${usd.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: usd < 1 ? 4 : 2 })}`;
}

export const tokensOf = ({ tokens, runsWithoutTokens }: Spending): string =>
  figure(tokens, runsWithoutTokens, countInWords);

export const costOf = ({ costUsd, runsWithoutCost }: Spending): string =>
  figure(costUsd, runsWithoutCost, dollarsInWords);

function figure(value: number | null, unreported: number, inWords: (value: number) => string): string {
  if (value === null) return 'unknown';
  return `${unreported > 0 ? 'at least ' : ''}${inWords(value)}`;
}
