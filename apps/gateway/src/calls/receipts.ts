import type { EmptyPull, IssueSummary } from '#contract/results';
import { type GrantRef, rulesFor } from '#domain/claims/grants';
import type { PulledRef, WaveRef } from '#domain/dispatch/pull';
import type { IssueRef } from '#domain/project/describe';
import { grantMarkOf, markOf, type Past } from './past.js';

/** What the receipt of a long answer keeps, and how a repeated call gets the answer from that. */
export interface ReceiptForm<Answer, Kept = unknown> {
  keep(answer: Answer): Kept;
  restore(kept: Kept, past: Past): Promise<Answer>;
}

const form = <Answer, Kept>(
  keep: (answer: Answer) => Kept,
  restore: (kept: Kept, past: Past) => Promise<NoInfer<Answer>>,
): ReceiptForm<Answer> => ({ keep, restore });

export const summaryReceipt = form(
  ({ issue }: { issue: IssueSummary }) => markOf(issue),
  async (mark, past) => ({ issue: (await past.issue(mark)).summary }),
);

export function issueReceipt<Answer extends { issue: IssueRef }>(): ReceiptForm<Answer> {
  return form(
    (answer: Answer) => ({ ...answer, issue: markOf(answer.issue.summary) }),
    async (kept, past) => ({ ...kept, issue: await past.issue(kept.issue) }),
  );
}

export const claimReceipt = form(
  ({ grant, rebound }: { grant: GrantRef; rules: string; rebound: boolean }) => ({
    grant: grantMarkOf(grant),
    rebound,
  }),
  async ({ grant, rebound }, past) => ({ ...(await past.grant(grant)), rebound }),
);

export const pullReceipt = form(
  (answer: PulledRef | EmptyPull) => {
    // An empty pull writes nothing, and so has no receipt.
    const { grant, activeClaims, wave } = answer as PulledRef;
    const next = wave.map(
      ({ identifier, status, effectivePriority }) => [identifier, status, effectivePriority] as const,
    );
    return { grant: grantMarkOf(grant), activeClaims, next };
  },
  async ({ grant, activeClaims, next }, past) => {
    const wave = await past.now((project) =>
      next.map(([identifier, status, effectivePriority]) => {
        const { title } = project.node(identifier).issue;
        return { identifier, title, status, effectivePriority, reserved: false as const };
      }),
    );
    return { ...(await past.grant(grant)), activeClaims, wave };
  },
);

export const waveReceipt = form(
  ({ grants, rules, ...rest }: WaveRef) => ({ ...rest, grants: grants.map(grantMarkOf) }),
  async ({ grants, ...rest }, past) => ({
    ...rest,
    grants: await Promise.all(grants.map(async (mark) => (await past.grant(mark)).grant)),
    rules: await past.now((project) => rulesFor(project, 'each')),
  }),
);
