import type { Job } from '#runner/jobs/job';
import type { Runner } from '#runner/runner';
import { printNotice, safeText } from '../terminal/output.js';
import { table } from '../terminal/table.js';

const redrawEveryMs = 500;
const [wrapOff, wrapOn] = ['\u001b[?7l', '\u001b[?7h'];

/** On a terminal, a table of the running jobs that stays below the messages. Elsewhere, only the messages. */
export class LiveView {
  private runner: Runner | undefined;
  private timer: NodeJS.Timeout | undefined;
  private linesDrawn = 0;

  /** A log that is read the next morning needs times. */
  constructor(private readonly hasTimes = false) {}

  watch(runner: Runner): void {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
    this.runner = runner;
    this.timer = setInterval(() => this.draw(), redrawEveryMs).unref();
  }

  say(text: string): void {
    this.erase();
    printNotice(this.hasTimes ? `${new Date().toLocaleString('sv-SE')} ${text}` : text);
    this.draw();
  }

  close(): void {
    clearInterval(this.timer);
    this.runner = undefined;
    this.erase();
  }

  private erase(): void {
    if (this.linesDrawn > 0) process.stderr.write(`\r\u001b[${this.linesDrawn}A\u001b[J`);
    this.linesDrawn = 0;
  }

  private draw(): void {
    if (!this.runner) return;
    const { jobs, waitingFor } = this.runner;
    const [width, height] = [process.stderr.columns || 80, process.stderr.rows || 24];
    const rows = [...jobs].slice(0, Math.max(1, height - 5)).map(rowOf);
    const lines = [
      '',
      ...(rows.length > 0 ? table(['ISSUE', 'STEP', 'ROUND', 'TIME', 'TITLE', 'OUTPUT'], rows).split('\n') : []),
      safeText(`${jobs.size} running. Ctrl-C saves and stops. ${waitingFor}`),
    ];
    this.erase();
    // A line that wrapped, as wide characters can make it, would not be erased whole.
    process.stderr.write(`${wrapOff}${lines.map((line) => `${clipped(line, width - 1)}\n`).join('')}${wrapOn}`);
    this.linesDrawn = lines.length;
  }
}

function rowOf({ commands, order, startedAt }: Job): (string | number)[] {
  const seconds = Math.floor((Date.now() - startedAt) / 1000);
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const lastLine = commands.transcript
    .last(500)
    .trim()
    .split(/[\r\n]/)
    .at(-1)!;
  const output = lastLine.startsWith('--- ') ? '' : lastLine;
  return [commands.identifier, commands.step, commands.round, time, clipped(order.issue.title, 28), output];
}

function clipped(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : text;
}
