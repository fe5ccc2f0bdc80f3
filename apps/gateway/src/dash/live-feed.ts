import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Engine } from '#engine/engine';
import type { Queue } from '#engine/projects/projects';

const tickMs = 100;
const keepAliveMs = 10_000;
const shortestPauseMs = 250;
const longestPauseMs = 8000;
/** Each event a second lengthens the pause by this much for each open Dash, up to a busy queue's rate. */
const pauseMsPerEventAndStream = 1.5;
const busyEventsPerSecond = 200;

interface Stream {
  response: ServerResponse;
  queue: Queue | undefined;
  isSignedIn: () => boolean;
  position: number;
  directoryPosition: number;
  sentAt: number;
}

/**
 * Tells each open Dash where the logs' heads are, as server-sent events. An event carries no data that could be missed,
 * so a Dash resumes on any gateway by comparing the first one with the last that it saw.
 */
@Injectable()
export class LiveFeed {
  private readonly streams = new Set<Stream>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly engine: Engine) {}

  open(response: ServerResponse, queue: Queue | undefined, isSignedIn: () => boolean): void {
    if (response.destroyed) return;
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
      connection: 'close',
    });
    const stream = { response, queue, isSignedIn, position: 0, directoryPosition: 0, sentAt: 0 };
    this.streams.add(stream);
    response.once('close', () => this.streams.delete(stream));
    if (queue) response.once('close', this.engine.projects.use(queue.loop.state.prefix));
    this.send(stream);
    this.timer ??= setInterval(() => this.tick(), tickMs);
  }

  private tick(): void {
    for (const stream of this.streams) {
      const { response } = stream;
      if (this.engine.isStopping || response.writableNeedDrain || !stream.isSignedIn()) {
        this.streams.delete(stream);
        response.end();
      } else if (this.isDue(stream)) this.send(stream);
    }
    if (this.streams.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** Each event makes a Dash ask again, so many Dashes on a busy queue hear less often. */
  private isDue({ queue, position, directoryPosition, sentAt }: Stream): boolean {
    const silentMs = performance.now() - sentAt;
    // A head goes back if the store loses events.
    const events =
      Math.abs((queue?.loop.head.position ?? 0) - position) +
      Math.abs(this.engine.directory.head.position - directoryPosition);
    if (events === 0) return silentMs >= keepAliveMs;
    const rate = Math.min(busyEventsPerSecond, (1000 * events) / silentMs);
    return silentMs >= Math.min(longestPauseMs, shortestPauseMs + pauseMsPerEventAndStream * rate * this.streams.size);
  }

  private send(stream: Stream): void {
    const position = stream.queue?.loop.head.position ?? 0;
    const directoryPosition = this.engine.directory.head.position;
    Object.assign(stream, { position, directoryPosition, sentAt: performance.now() });
    const data = JSON.stringify({ position, directoryPosition, now: this.engine.clock.now });
    stream.response.write(`event: heads\ndata: ${data}\n\n`);
  }
}
