import { limits } from '#contract/limits';
import type { RoleBrief } from '#contract/org';
import type {
  Checkpoint,
  ClosedBlocker,
  Comment,
  Cuttable,
  Feedback,
  Grant,
  Issue,
  IssueSummary,
  WithFeedback,
} from '#contract/results';
import type { ClosedBlockerRef, GrantRef } from '#domain/claims/grants';
import type { FeedbackRef } from '#domain/model/issue';
import { iso } from '#domain/model/time';
import { mainTextField, textIn } from '#domain/project/catalogue';
import type { ClaimTokens } from '#domain/project/context';
import type { IssueRef } from '#domain/project/describe';
import { allowBackground, readBackground } from './background.js';
import { Fitter, focus, focusIf, type RestCall } from './fit.js';
import { restOf } from './rest.js';
import { ofType, type TextEvent } from './text-events.js';

export const issueLists = ['labels', 'touches', 'blockedBy'] as const;

const commentsPerRead = 25;
const enoughCommentCharacters = 1_000_000;

/**
 * Turns a decision's answer into a result: fills in the texts from the log and the tokens, and makes it fit.
 * Texts that are asked for together, as with `Promise.all`, share one read.
 */
export class Presenter extends Fitter {
  constructor(
    readonly event: (position: number) => Promise<TextEvent>,
    private readonly tokens: ClaimTokens,
  ) {
    super();
  }

  /** The list named `asked`, if any, starts at `offset`. */
  summary<Summary extends IssueSummary>(summary: Summary, asked?: string, offset = 0): Summary {
    // On Node 20, adding a field to a spread copy is slow.
    const copy = Object.assign({}, summary);
    for (const list of issueLists) {
      const isFocus = list === asked;
      if (isFocus) copy[list] = copy[list].slice(offset);
      this.allow<IssueSummary>(copy, list, restOf(copy.identifier, list, isFocus ? offset : 0), focusIf(isFocus));
    }
    return copy;
  }

  async issue({ summary, bodyIn }: IssueRef, asked?: string, offset = 0): Promise<Issue> {
    const start = asked === 'body' ? offset : 0;
    const issue = this.summary(summary, asked, offset) as Issue;
    issue.body = ((await this.text(bodyIn, 'body')) ?? '').slice(start);
    this.allow(issue, 'body', restOf(issue.identifier, 'body', start), focusIf(start > 0));
    return issue;
  }

  async grant<Extra extends object>(ref: GrantRef, extra: Extra): Promise<Grant & Extra> {
    const { identifier, branch } = ref.issue.summary;
    const [issue, checkpoint, feedback, closedBlockers, background] = await Promise.all([
      this.issue(ref.issue),
      this.checkpoint(identifier, ref.checkpointIn),
      this.latestFeedback(identifier, ref.feedback, ref.feedbackCount),
      Promise.all(ref.closedBlockers.map((blocker) => this.closedBlocker(blocker))),
      readBackground(this, ref.background),
    ]);
    const grant = {
      issue,
      branch,
      claimToken: this.tokens.at(ref.claimIn),
      claimExpiresAt: ref.claimExpiresAt,
      checkpoint,
      reclaimCount: ref.reclaimCount,
      handoff: null,
      handedOver: ref.handedOver,
      closedBlockers,
      role: ref.role && { ...ref.role },
      ...feedback,
      ...background,
      ...extra,
    };
    await this.fill<Grant>(grant, 'handoff', identifier, ref.handoffIn, 'handoff');
    this.allow<Grant>(grant, 'closedBlockers', () => restOf(identifier, 'relations')(0), {
      isPartial: ref.moreClosedBlockers,
    });
    if (grant.role) {
      const whole = (): RestCall => ({ tool: 'get_issue', arguments: { identifier } });
      this.allow<RoleBrief & Cuttable>(grant.role, 'instructions', whole, { weight: focus });
    }
    allowBackground(this, grant, ref.background);
    return grant;
  }

  async checkpoint(identifier: string, position: number | null): Promise<Checkpoint | null> {
    if (position === null) return null;
    const { actor, at, data } = await this.event(position);
    const { commit, machine, pushed } = data;
    const checkpoint = { note: '', by: actor.member, at: iso(at), commit, machine, pushed };
    return this.fill<Checkpoint>(checkpoint, 'note', identifier, position, 'note');
  }

  /** The first of them. It is all of them, unless they are very long. */
  async comments(identifier: string, positions: number[]): Promise<Comment[]> {
    const comments: Comment[] = [];
    for (let characters = 0; comments.length < positions.length && characters < enoughCommentCharacters;) {
      const page = positions.slice(comments.length, comments.length + commentsPerRead);
      for (const comment of await Promise.all(page.map((position) => this.comment(identifier, position)))) {
        comments.push(comment);
        characters += comment.body.length;
      }
    }
    return comments;
  }

  async comment(identifier: string, position: number): Promise<Comment> {
    const event = await this.event(position);
    const { actor, at, data } = event;
    const comment = { body: '', by: data.author ?? actor.member, at: data.writtenAt ?? iso(at) };
    return this.fill<Comment>(comment, 'body', identifier, position, mainTextField(event)!);
  }

  async latestFeedback(identifier: string, refs: FeedbackRef[], count = refs.length): Promise<WithFeedback> {
    const earlierFeedback = count - limits.feedbackShown;
    const feedback = await this.feedback(identifier, refs.slice(-limits.feedbackShown));
    return earlierFeedback > 0 ? { feedback, earlierFeedback } : { feedback };
  }

  /** Where room is short, its texts are kept before the rest of the result. */
  feedback(identifier: string, refs: FeedbackRef[]): Promise<Feedback[]> {
    return Promise.all(
      refs.map(async ({ kind, position }) => {
        const event = await this.event(position);
        const by = event.data.author ?? event.actor.member;
        const entry: Feedback = { kind, by, at: iso(event.at), text: textIn(event)! };
        this.allow(entry, 'text', restOf(identifier, `${mainTextField(event)}@${position}`), { weight: focus });
        if (event.type === 'QuestionAsked') {
          entry.options = ofType('QuestionAsked', event).data.options;
          this.allow(entry, 'options', () => restOf(identifier, `data@${position}`)(0));
        }
        return entry;
      }),
    );
  }

  /** Sets a field to the text of an event, which may be cut. */
  async fill<Owner extends Cuttable>(
    owner: Owner,
    field: keyof Owner & string,
    identifier: string,
    position: number | null,
    from: string,
  ): Promise<Owner> {
    (owner as Record<string, unknown>)[field] = await this.text(position, from);
    this.allow(owner, field, restOf(identifier, `${from}@${position}`));
    return owner;
  }

  async text(position: number | null, field: string): Promise<string | null> {
    return position === null ? null : (textIn(await this.event(position), field) ?? null);
  }

  private async closedBlocker({ handoffIn, noteIn, checkpointIn, ...facts }: ClosedBlockerRef): Promise<ClosedBlocker> {
    const blocker: ClosedBlocker = { ...facts, handoff: null, note: null, checkpoint: null };
    await this.fill(blocker, 'handoff', facts.identifier, handoffIn, 'handoff');
    await this.fill(blocker, 'note', facts.identifier, noteIn, 'note');
    return this.fill(blocker, 'checkpoint', facts.identifier, checkpointIn, 'note');
  }
}
