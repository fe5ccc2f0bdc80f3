import { type Status, type WaitingFor, waitInWords } from '#contract/vocabulary';

/** `blocked` has several meanings, so a person sees what the issue waits for, where a result says that. */
export function statusInWords({ status, waitingFor }: { status: Status; waitingFor?: WaitingFor | null }): string {
  if (status !== 'blocked') return status;
  return waitingFor ? waitInWords[waitingFor] : 'waiting';
}
