export const openStatuses = ['todo', 'doing', 'review', 'blocked'] as const;
export const statuses = [...openStatuses, 'done', 'canceled'] as const;
export type Status = (typeof statuses)[number];

/** What an issue with the status `blocked` waits for, and how that is said to people. */
export const waitInWords = {
  landing: 'awaiting landing',
  answer: 'awaiting an answer',
  approval: 'awaiting approval',
  person: 'parked for a person',
};
export type WaitingFor = keyof typeof waitInWords;

export const priorities = ['urgent', 'high', 'medium', 'low', 'none'] as const;
export type Priority = (typeof priorities)[number];
export type EffectivePriority = Priority | 'overdue';

export const roles = ['owner', 'member', 'auditor'] as const;
export type Role = (typeof roles)[number];

export const keyKinds = ['agent', 'person', 'runner'] as const;
export type KeyKind = (typeof keyKinds)[number];

export const relationTypes = ['blocks', 'blocked_by', 'related', 'duplicate'] as const;
export type RelationType = (typeof relationTypes)[number];

export const workKinds = ['any', 'work', 'review'] as const;
export type WorkKind = (typeof workKinds)[number];

export const prefixPattern = /^[A-Z][A-Z0-9]{1,9}$/;

/** Reads `ACME-27` in any letter case, with spaces around it. */
export function parseIdentifier(text: string): { prefix: string; number: number } | undefined {
  const [, prefix, digits] = /^([A-Z][A-Z0-9]{1,9})-(\d{1,15})$/.exec(text.trim().toUpperCase()) ?? [];
  return prefix === undefined ? undefined : { prefix, number: Number(digits) };
}
