import type { RestCall } from './fit.js';

/** The call that gets what was cut from a part of an issue, which was shown from `start` on. */
export function restOf(identifier: string, part: string, start = 0): (kept: number) => RestCall {
  return (kept) => ({
    tool: 'get_issue',
    arguments: { identifier, ...(part !== 'body' && { part }), offset: start + kept },
  });
}
