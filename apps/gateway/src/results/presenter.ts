import { textIn } from '#domain/project/catalogue';
import type { Checkpoint, ClosedBlocker, Comment, Cuttable, Grant, Issue, IssueSummary } from '#contract/results';
import type { ClosedBlockerRef, GrantRef } from '#domain/claims/grants';
import type { IssueRef } from '#domain/project/describe';
import { iso } from '#domain/model/time';
import type { ClaimTokens } from '#domain/project/context';
import { Fitter, type RestCall } from './fit.js';
import type { TextEvent, TextEvents, TextField } from './text-events.js';

export const issueLists = ['labels', 'touches', 'blockedBy'] as const;

export function restOf(identifier: string, part: string, start = 0): (kept: number) => RestCall {
  return (kept) => ({
    tool: 'get_issue',
    arguments: { identifier, ...(part !== 'body' && { part }), offset: start + kept },
  });
}

/** Turns a decision's answer into a result: fills in the texts from the log and the tokens, and makes it fit. */
export class Presenter extends Fitter {
  private constructor(
    private readonly events: Map<number, TextEvent>,
    private readonly tokens: ClaimTokens,
  ) {
    super();
  }

  static async load(events: TextEvents, answer: object, tokens: ClaimTokens): Promise<Presenter> {
    return new Presenter(await events.at(positionsIn(answer)), tokens);
  }

  event(position: number): TextEvent {
    return this.events.get(position)!;
  }

  /** The list named `focus`, if any, starts at `offset`. */
  summary<Summary extends IssueSummary>(summary: Summary, focus?: string, offset = 0): Summary {
    return this.allowLists({ ...summary }, focus, offset);
  }

  issue({ summary, bodyIn }: IssueRef, focus?: string, offset = 0): Issue {
    const start = focus === 'body' ? offset : 0;
    const body = (this.text(bodyIn, 'body') ?? '').slice(start);
    const issue = this.allowLists(Object.assign({}, summary, { body }), focus, offset);
    this.allow(issue, 'body', restOf(issue.identifier, 'body', start), { isFocus: focus === 'body' && offset > 0 });
    return issue;
  }

  grant<Extra extends object>(ref: GrantRef, extra: Extra): Grant & Extra {
    const issue = this.issue(ref.issue);
    const { identifier, branch } = issue;
    const grant = {
      issue,
      branch,
      claimToken: this.tokens.at(ref.claimIn),
      claimExpiresAt: ref.claimExpiresAt,
      checkpoint: this.checkpoint(identifier, ref.checkpointIn),
      reclaimCount: ref.reclaimCount,
      handoff: null,
      handedOver: ref.handedOver,
      closedBlockers: ref.closedBlockers.map((blocker) => this.closedBlocker(blocker)),
      ...extra,
    };
    this.fill<Grant>(grant, 'handoff', identifier, ref.handoffIn, 'handoff');
    this.allow<Grant>(grant, 'closedBlockers', () => restOf(identifier, 'relations')(0), {
      isPartial: ref.moreClosedBlockers,
    });
    return grant;
  }

  checkpoint(identifier: string, position: number | null): Checkpoint | null {
    if (position === null) return null;
    const { actor, at, data } = this.event(position);
    const checkpoint = {
      note: '',
      by: actor.member,
      at: iso(at),
      commit: data.commit,
      machine: data.machine,
      pushed: data.pushed,
    };
    return this.fill<Checkpoint>(checkpoint, 'note', identifier, position, 'note');
  }

  comment(identifier: string, position: number): Comment {
    const { actor, at, data } = this.event(position);
    const comment = { body: '', by: data.author ?? actor.member, at: data.writtenAt ?? iso(at) };
    return this.fill<Comment>(comment, 'body', identifier, position, data.body === undefined ? 'note' : 'body');
  }

  /** Sets a field to the text of an event, which may be cut. */
  fill<Owner extends Cuttable>(
    owner: Owner,
    field: keyof Owner & string,
    identifier: string,
    position: number | null,
    from: TextField,
  ): Owner {
    (owner as Record<string, unknown>)[field] = this.text(position, from);
    this.allow(owner, field, restOf(identifier, `${from}@${position}`));
    return owner;
  }

  private allowLists<Summary extends IssueSummary>(copy: Summary, focus: string | undefined, offset: number): Summary {
    for (const list of issueLists) {
      const isFocus = list === focus;
      if (isFocus) copy[list] = copy[list].slice(offset);
      this.allow<IssueSummary>(copy, list, restOf(copy.identifier, list, isFocus ? offset : 0), { isFocus });
    }
    return copy;
  }

  private closedBlocker({ handoffIn, noteIn, checkpointIn, ...facts }: ClosedBlockerRef): ClosedBlocker {
    const blocker: ClosedBlocker = { ...facts, handoff: null, note: null, checkpoint: null };
    this.fill(blocker, 'handoff', facts.identifier, handoffIn, 'handoff');
    this.fill(blocker, 'note', facts.identifier, noteIn, 'note');
    return this.fill(blocker, 'checkpoint', facts.identifier, checkpointIn, 'note');
  }

  private text(position: number | null, field: TextField): string | null {
    return position === null ? null : (textIn(this.event(position), field) ?? null);
  }
}

/** In an answer, each field whose name ends in `In` holds positions of events. Only a claim's is needed as a number. */
function positionsIn(value: object, positions: number[] = []): number[] {
  for (const name in value) {
    const inner = (value as Record<string, unknown>)[name];
    if (inner === null || inner === undefined || name === 'claimIn' || name === 'summary') continue;
    if (!name.endsWith('In')) {
      if (typeof inner === 'object') positionsIn(inner, positions);
    } else if (typeof inner === 'number') positions.push(inner);
    else for (const position of inner as number[]) positions.push(position);
  }
  return positions;
}
