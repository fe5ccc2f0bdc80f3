import { type Advice, advice } from './advice.js';
import { jsonBytes } from './bytes.js';
import { limits } from './limits.js';

export const httpStatusOfCode = {
  /** The key is missing, unknown or revoked. */
  UNAUTHORIZED: 401,
  /** The key's kind or its member's role does not allow this. */
  FORBIDDEN: 403,
  /** There is no such thing, or it is in another project. */
  NOT_FOUND: 404,
  /** An argument is missing or wrong. */
  INVALID: 400,
  /** The input is over a limit. */
  TOO_LARGE: 413,
  /** The request does not fit the present state, as when a name is taken. */
  CONFLICT: 409,
  /** The link would make issues wait on each other. `path` has the circle. */
  CYCLE: 409,
  /** The issue waits on the open issues in `blockedBy`. */
  BLOCKED: 409,
  /** The issue cannot be taken now, or not by this caller. */
  NOT_ELIGIBLE: 409,
  /** Someone holds the issue. */
  ALREADY_CLAIMED: 409,
  /** The agent session holds `sessionClaimCap` claims already. */
  CLAIM_CAP: 409,
  /** The claim has ended, so the issue is no longer the caller's. */
  CLAIM_LOST: 409,
  /** The change needs the token of a live claim. */
  CLAIM_REQUIRED: 409,
  /** Work in flight changes the same files. */
  OVERLAP: 409,
  /** Work that goes to review needs a `handoff` or an earlier checkpoint. */
  HANDOFF_REQUIRED: 422,
  /** The reviewer is the work's author. See the setting `reviewBy`. */
  AUTHOR_CANNOT_REVIEW: 403,
  /** No other member could review the work. */
  NO_REVIEWER: 409,
  /** A new issue must name its blockers, or say why it has none. `suggestions` has candidates. */
  DEPENDENCY_REQUIRED: 422,
  /** A new issue looks like the open issues in `similar`. */
  DUPLICATE_CHECK_REQUIRED: 422,
  /** Only a reviewer can set the issue to done. */
  REVIEW_REQUIRED: 409,
  /** The work has no passing check. See the setting `requireVerify`. */
  VERIFY_REQUIRED: 409,
  /** The project merges finished work, and no commit was handed over. */
  COMMIT_REQUIRED: 422,
  /** Too many requests at once. Try again shortly. */
  OVERLOADED: 429,
  /** The server or its store cannot answer. Repeat a write with the same `Idempotency-Key`: it may have been applied. */
  UNAVAILABLE: 503,
} as const;

export type ErrorCode = keyof typeof httpStatusOfCode;

export interface ErrorBody {
  error: { code: ErrorCode; message: string; [fact: string]: unknown };
}

/** An expected "no". Its message names the cause and the next step, for a reader that is often a model. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly facts: Record<string, unknown> = {},
  ) {
    super(message);
  }

  /** For a next step that differs by reader. The message is the model's, and the facts let a client word its own. */
  static advising(code: ErrorCode, cause: string, next: Advice, facts: Record<string, unknown> = {}): Refusal {
    return new Refusal(code, `${cause} ${advice[next].model}`, { ...facts, cause, advice: next });
  }

  /** For a next step that names an argument or a command. A page, which has neither, shows the cause with its own. */
  static explaining(code: ErrorCode, cause: string, next: string, facts: Record<string, unknown> = {}): Refusal {
    return new Refusal(code, `${cause} ${next}`, { ...facts, cause });
  }

  static fromBody({ error: { code, message, ...facts } }: ErrorBody): Refusal {
    return new Refusal(code, message, facts);
  }

  get httpStatus(): number {
    return httpStatusOfCode[this.code];
  }

  /** A newer gateway may give advice that this client does not know. */
  get messageForPerson(): string {
    const { cause, advice: next } = this.facts as { cause?: string; advice?: Advice };
    return next !== undefined && Object.hasOwn(advice, next) ? `${cause} ${advice[next].person}` : this.message;
  }

  toBody(): ErrorBody {
    const error: ErrorBody['error'] = { code: this.code, message: this.message, ...this.facts };
    for (const list of Object.values(error).filter(Array.isArray)) {
      while (jsonBytes(error) > limits.resultBytes && list.pop() !== undefined) error.truncated = true;
    }
    return { error };
  }
}

/** Quotes a user's text in a message, short enough that no input can swell the answer. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
