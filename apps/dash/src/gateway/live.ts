import { createParser } from 'eventsource-parser';
import { useEffect, useState } from 'react';
import { setServerTime } from '../parts/time.js';
import { sessionHeaders } from './api.js';
import { refresh, retryFailed } from './queries.js';

export type Connection = 'connecting' | 'live' | 'lost' | 'signedOut';

interface Heads {
  position: number;
  directoryPosition: number;
  now: number;
}

/** The server speaks at least every ten seconds. */
const silenceMs = 25_000;
const firstRetryMs = 500;
const lastRetryMs = 5000;

/** Keeps the project's answers fresh. A hidden tab lets go, since a browser has few connections for each server. */
export function useLiveUpdates(project: string | undefined): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    let stop = new AbortController();
    const restart = (): void => {
      stop.abort();
      if (!document.hidden) void follow(project, setConnection, (stop = new AbortController()).signal);
    };
    restart();
    const unmounted = new AbortController();
    document.addEventListener('visibilitychange', restart, { signal: unmounted.signal });
    // Another tab has signed in or out.
    addEventListener('storage', restart, { signal: unmounted.signal });
    return () => [unmounted, stop].forEach((controller) => controller.abort());
  }, [project]);
  return connection;
}

async function follow(
  project: string | undefined,
  report: (now: Connection) => void,
  stop: AbortSignal,
): Promise<void> {
  for (let retryMs = firstRetryMs; !stop.aborted; retryMs = Math.min(2 * retryMs, lastRetryMs)) {
    let last: Heads | undefined;
    const onHeads = (heads: Heads): void => {
      setServerTime(heads.now);
      report('live');
      if (!last) void retryFailed();
      if (heads.position !== last?.position) void refresh('project');
      if (heads.directoryPosition !== last?.directoryPosition) void refresh('directory');
      last = heads;
      retryMs = firstRetryMs;
    };
    const status = await listen(project, onHeads, stop).catch(() => undefined);
    if (stop.aborted) return;
    if (status === 401) return report('signedOut');
    report('lost');
    await new Promise((resolve) => setTimeout(resolve, retryMs));
  }
}

/** Reads server-sent events until they end. EventSource would do, if it could send the session's header. */
async function listen(
  project: string | undefined,
  onHeads: (heads: Heads) => void,
  stop: AbortSignal,
): Promise<number> {
  const silence = new AbortController();
  let watchdog = setTimeout(() => silence.abort(), silenceMs);
  const signal = AbortSignal.any([stop, silence.signal]);
  const response = await fetch('/dash/events', { headers: sessionHeaders(project), signal });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ data }) => onHeads(JSON.parse(data) as Heads) });
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => silence.abort(), silenceMs);
    parser.feed(chunk.value);
  }
  return response.status;
}
