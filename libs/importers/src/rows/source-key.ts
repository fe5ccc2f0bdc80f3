import { createHash } from 'node:crypto';

/** Keys are stored with imported issues: a change to how they are made would import every backlog again. */
export function sourceKey(scope: string, name: string): string {
  const digest = createHash('sha256').update(`${scope}\0${name.normalize().toLowerCase()}`).digest();
  return `v1:${digest.toString('base64url', 0, 18)}`;
}

/** The scope of an issue that is known by its time. To the minute, because a spreadsheet drops seconds when it saves. */
export function minuteOf(createdAt: string): string {
  return createdAt.slice(0, 16);
}
