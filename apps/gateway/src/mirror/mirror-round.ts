import { createHash } from 'node:crypto';
import type { MirrorContext, Mirroring } from '#domain/mirror/context';
import type { Issue } from '#domain/model/issue';
import { textIn } from '#domain/project/catalogue';
import { priorityOf } from '#importers/formats/github-issue';
import type { Forge } from '#forge/port';
import type { Round } from '../forge/step.js';

/** Where the step stands. All that must not be lost is in the log, so losing this costs only a full read. */
export interface Progress {
  /** The settings that it was made under. Other ones need a full read. */
  settings: string;
  /** The forge's cursor. */
  changes: string | null;
  /** Until the forge has told of a comment in its first read, it has yet to tell of them all. */
  hasToldComments: boolean;
  isFirstRead: boolean;
  /** Set from the first change that comes in until the links have been made. */
  owesLinks: boolean;
  /** Forge issues to ask about again. */
  recheck: number[];
  highestNumber: number;
  /** The next page of open issues to look over, and the highest number that it can have. */
  patrol: { page: number; below: number | null };
  /** How far the log has been read for issues that changed here. */
  position: number;
  /** Issues that may have something to send, and those whose sending was refused. */
  pending: string[];
  refused: string[];
}

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64url').slice(0, 16);

/** A round, with what the rules of mirroring need. */
export class MirrorRound {
  readonly forge: Forge;
  readonly mirroring: Mirroring;

  constructor(
    readonly round: Round,
    readonly progress: Progress,
  ) {
    const { id, slug, label, account } = round.connection;
    this.forge = round.forge;
    this.mirroring = {
      remote: id,
      repo: slug,
      label,
      self: account,
      digest: digestOf,
      priorityOf: (labels) => priorityOf(labels).means,
    };
  }

  decide<Answer>(decide: (context: MirrorContext) => Answer): Promise<Answer> {
    return this.round.decide((context) => decide({ ...context, mirroring: this.mirroring }));
  }

  issue(identifier: string): Promise<Issue> {
    return this.decide(({ project }) => project.node(identifier).issue);
  }

  async bodyOf({ body }: Issue): Promise<string> {
    return body ? (textIn(await this.round.eventAt(body.position), 'body') ?? '') : '';
  }

  async isMember(login: string): Promise<boolean> {
    return login.toLowerCase() === this.mirroring.self.toLowerCase() || this.forge.canWrite(login);
  }

  save(): Promise<void> {
    return this.round.saveCursor(this.progress);
  }
}

const itemsPerBatch = 50;
/** With its events, a batch fits one write to any store. */
const charactersPerBatch = 60_000;

/** Other calls wait for one batch at most. */
export function* batchesOf<Item>(items: Item[], textOf: (item: Item) => string = () => ''): Generator<Item[]> {
  let batch: Item[] = [];
  let characters = 0;
  for (const item of items) {
    characters += textOf(item).length;
    if (batch.length === itemsPerBatch || (batch.length > 0 && characters > charactersPerBatch)) {
      yield batch;
      batch = [];
      characters = textOf(item).length;
    }
    batch.push(item);
  }
  if (batch.length > 0) yield batch;
}
