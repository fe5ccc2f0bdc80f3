import { type ReactNode, useEffect, useState } from 'react';
import { duration } from './duration.js';

export { duration };

let clockOffsetMs = 0;

/** Leases end by the server's clock, whatever this machine's says. */
export function setServerTime(now: number): void {
  clockOffsetMs = now - Date.now();
}

export const serverNow = (): number => Date.now() + clockOffsetMs;

export function useNow(everyMs: number): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return serverNow();
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const localTime = (at: string | number): string => dateAndTime.format(new Date(at));

/** Puts the times in one of the server's sentences into the reader's time zone. */
export function withLocalTimes(sentence: string): string {
  return sentence.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, (at) =>
    Number.isNaN(Date.parse(at)) ? at : localTime(at),
  );
}

export function Ago({ at }: { at: string }): ReactNode {
  const ms = useNow(15_000) - Date.parse(at);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ms < 45_000 ? 'just now' : `${duration(Math.round(ms / 60_000) * 60_000)} ago`}
    </time>
  );
}
