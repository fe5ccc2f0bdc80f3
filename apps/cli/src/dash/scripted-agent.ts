import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { uploadDiffs } from '#agent/delivery/upload-diffs';
import type { DibsClient } from '#contract/client';
import { headers } from '#contract/headers';
import type { Input, OperationName, Result } from '#contract/operations';
import { type ErrorBody, Refusal } from '#contract/refusal';
import type { Grant } from '#contract/results';
import { version } from '#contract/version';
import type { Repository } from '#workspace/repository/repository';
import { plan, storiesOf, type Story, testOf } from './demo-backlog.js';
import type { Desk } from './demo-repository.js';

export const viewerName = 'viewer';

/** What all who play in the demo share. */
export interface Stage {
  repository: Repository;
  /** By identifier. An issue that the viewer files has none. */
  stories: Map<string, Story | undefined>;
  stepMs: number;
  leaseMs: number;
  signal: AbortSignal;
  say: (text: string) => void;
}

/** Stands in for a coding agent. Its code is written in advance, but its commits and its calls over MCP are real. */
export class ScriptedAgent {
  private readonly client = new Client({ name: 'scripted', version });

  constructor(
    private readonly name: string,
    private readonly api: DibsClient,
    private readonly desk: Desk,
    private readonly stage: Stage,
  ) {}

  async connect(): Promise<void> {
    const { url, key } = this.api.options;
    const sent = { authorization: `Bearer ${key}`, [headers.session]: this.name, [headers.runtime]: 'scripted' };
    await this.client.connect(
      new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers: sent } }),
    );
  }

  async filePlan(): Promise<void> {
    const { issues } = await this.call('save_plan', plan);
    this.stage.stories = storiesOf(issues);
    this.stage.say(`${this.name} filed a plan of ${issues.length} issues. Graph shows what waits for what.`);
  }

  /** Works until the signal aborts. */
  async run(): Promise<void> {
    try {
      while (!this.stage.signal.aborted) {
        // Someone at the Dash may take an issue away, or change the rules.
        await this.takeTurn().catch((error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
          if (!this.stage.signal.aborted) this.stage.say(`${this.name} moves on. ${error.message}`);
        });
        await this.pause(0.1);
      }
    } finally {
      await this.client.close();
    }
  }

  private async takeTurn(): Promise<void> {
    const grant = await this.call('next_issue', { waitSeconds: 5 });
    if (grant.issue === null) return;
    const story = this.stage.stories.get(grant.issue.identifier);
    if (grant.issue.status === 'review') return this.review(grant, story);
    if (!story && grant.children.length > 0) return this.closeEpic(grant);
    if (story?.choice && !grant.feedback.some(({ kind }) => kind === 'question')) return this.ask(grant, story.choice);
    await this.work(grant, story);
  }

  private async ask({ issue: { identifier }, claimToken }: Grant, choice: NonNullable<Story['choice']>): Promise<void> {
    const { question, usual, other } = choice;
    await this.pause(1);
    await this.call('ask_person', { identifier, claimToken, question, options: [usual, other] });
    this.stage.say(`${identifier} has a question for you, in the Inbox. ${this.name} takes other work meanwhile.`);
  }

  private async work(grant: Grant, story: Story | undefined): Promise<void> {
    const { branch, claimToken, checkpoint, reclaimCount } = grant;
    const { identifier, title } = grant.issue;
    const { say, leaseMs, repository, signal } = this.stage;
    if (reclaimCount > 0) say(`${identifier}'s lease has lapsed. ${this.name} takes over from its checkpoint.`);
    if (story && !checkpoint) {
      const test = `tests/${basename(story.file)}`;
      await this.pause(0.5);
      await this.desk.commit(branch, `${identifier}: Add a test`, { [test]: testOf(story) });
      await this.call('checkpoint', { identifier, claimToken, note: `Committed ${test}. Next: ${story.file}.` });
      if (story.isAbandoned) {
        say(`${this.name} falls silent while it holds ${identifier}. Agents shows its lease running out.`);
        return delay(2 * leaseMs, undefined, { signal });
      }
    }
    await this.pause(1);
    const files = filesFor(grant, story);
    const commit = await this.desk.commit(branch, `${identifier}: ${title}`, files);
    const written = `Committed ${Object.keys(files).join(' and ')}.`;
    await this.call('checkpoint', { identifier, claimToken, note: `${written} Next: hand over for review.` });
    await this.pause(1);
    const reviewer = story?.isReviewedByViewer ? viewerName : undefined;
    const handover = { identifier, claimToken, commit, reviewer, handoff: written };
    const { issue } = await this.call('save_issue', { ...handover, status: 'review' });
    await uploadDiffs({ client: this.api, repository }, [issue]);
    if (reviewer) say(`${identifier} awaits your review, in the Inbox. Read its diff, and accept it or send it back.`);
  }

  private async review(
    { issue: { identifier }, claimToken, feedback }: Grant,
    story: Story | undefined,
  ): Promise<void> {
    await this.pause(1);
    const objection = feedback.some(({ kind }) => kind === 'review') ? undefined : story?.draft?.objection;
    const status = objection ? 'todo' : 'done';
    await this.call('save_issue', { identifier, claimToken, status, note: objection ?? 'Accepted by a script.' });
    if (objection) this.stage.say(`${this.name} sends ${identifier} back: ${objection}`);
  }

  private async closeEpic({ issue: { identifier }, claimToken }: Grant): Promise<void> {
    await this.pause(0.5);
    const note = 'All of its children are closed.';
    await this.call('save_issue', { identifier, claimToken, status: 'done', noChange: true, note });
  }

  private pause(steps: number): Promise<void> {
    return delay(steps * this.stage.stepMs * (0.5 + Math.random()), undefined, { signal: this.stage.signal });
  }

  private async call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Result<Name>> {
    // The client never takes its listener off a signal, so each call gets one of its own.
    const signal = AbortSignal.any([this.stage.signal]);
    const { isError, structuredContent } = await this.client.callTool({ name, arguments: input }, undefined, {
      signal,
    });
    if (isError) throw Refusal.fromBody(structuredContent as ErrorBody);
    return structuredContent as Result<Name>;
  }
}

/** A script cannot do what the viewer writes, so it commits their words as a note. */
function filesFor({ issue, feedback }: Grant, story: Story | undefined): Record<string, string> {
  const remarks = feedback.filter(({ kind, by }) => kind === 'review' && by === viewerName).map(({ text }) => text);
  const note = { [`notes/${issue.identifier}.md`]: `${[`# ${issue.title}`, ...remarks].join('\n\n')}\n` };
  if (!story) return note;
  const { choice, draft } = story;
  const answer = feedback.findLast(({ kind }) => kind === 'answer')?.text;
  const finished = choice && answer === choice.other ? choice.otherCode : story.code;
  const code = draft && !feedback.some(({ kind }) => kind === 'review') ? draft.code : finished;
  return { [story.file]: code, ...(remarks.length > 0 && note) };
}
