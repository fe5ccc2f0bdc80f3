import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { maskedTail } from '#domain/model/masking';

const maxLogBytes = 8 * 1024 * 1024;
/** More than is ever shown, so that a secret on the edge of what is shown is still whole. */
const keptCharacters = 32_000;

/** The end of a text that keeps growing. */
export class Tail {
  private text: string;

  constructor(
    private readonly secrets: string[],
    text = '',
  ) {
    this.text = text.slice(-keptCharacters);
  }

  add(more: string): void {
    this.text = (this.text + more).slice(-keptCharacters);
  }

  /** Without colours and secrets. */
  last(characters: number): string {
    return maskedTail(stripVTControlCharacters(this.text), characters, this.secrets);
  }
}

/** All that an issue's commands print: whole in a private log, of which one older part is kept, and its end in memory. */
export class Transcript extends Tail {
  private bytes: number;

  constructor(
    readonly path: string,
    secrets: string[],
  ) {
    super(secrets);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  }

  override add(more: string): void {
    super.add(more);
    try {
      if (this.bytes > maxLogBytes) {
        this.bytes = 0;
        renameSync(this.path, `${this.path}.1`);
      }
      appendFileSync(this.path, more, { mode: 0o600 });
      this.bytes += Buffer.byteLength(more);
    } catch {
      // A full disk costs the log, not the job.
    }
  }
}
