import { type Advice, advice } from './advice.js';
import { jsonBytes } from './bytes.js';
import { limits } from './limits.js';

export const httpStatusOfCode = {
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  INVALID: 400,
  TOO_LARGE: 413,
  CONFLICT: 409,
  CYCLE: 409,
  BLOCKED: 409,
  NOT_ELIGIBLE: 409,
  ALREADY_CLAIMED: 409,
  CLAIM_CAP: 409,
  CLAIM_LOST: 409,
  CLAIM_REQUIRED: 409,
  OVERLAP: 409,
  HANDOFF_REQUIRED: 422,
  AUTHOR_CANNOT_REVIEW: 403,
  NO_REVIEWER: 409,
  DEPENDENCY_REQUIRED: 422,
  DUPLICATE_CHECK_REQUIRED: 422,
  REVIEW_REQUIRED: 409,
  VERIFY_REQUIRED: 409,
  COMMIT_REQUIRED: 422,
  OVERLOADED: 429,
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
