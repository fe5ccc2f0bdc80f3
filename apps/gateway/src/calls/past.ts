import type { IssueSummary } from '#contract/results';
import { type GrantRef, ownPartOf, rulesFor, surroundingsOf } from '#domain/claims/grants';
import { PastIssue } from '#domain/issues/past';
import { issueStream } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import type { IssueEvent } from '#domain/project/catalogue';
import type { IssueRef } from '#domain/project/describe';
import { deserialize } from '#domain/project/envelope';
import type { Project } from '#domain/project/project';
import type { CommitLoop } from '#engine/commit-loop';
import { Pace } from '#engine/pauses';
import type { EventStore } from '#store/port';

/** All that a receipt keeps of an issue. The rest is in its stream. */
export type IssueMark = Pick<IssueSummary, 'identifier' | 'revision' | 'effectivePriority'>;
export type GrantMark = IssueMark & { claimIn: number };

const eventsPerRead = 200;

export function markOf({ identifier, revision, effectivePriority }: IssueSummary): IssueMark {
  return { identifier, revision, effectivePriority };
}

export function grantMarkOf({ issue, claimIn }: GrantRef): GrantMark {
  return { ...markOf(issue.summary), claimIn };
}

/** A project's issues as they once stood. */
export class Past {
  private readonly pace = new Pace();

  constructor(
    private readonly store: EventStore,
    private readonly loop: CommitLoop<Project>,
  ) {}

  async *events(identifier: string, afterRevision = 0): AsyncGenerator<Recorded<IssueEvent>> {
    for (let revision = afterRevision; ;) {
      await this.pace.rest();
      const page = await this.store.readStream(this.loop.log, issueStream(identifier), revision, eventsPerRead);
      if (page.length === 0) return;
      for (const { json } of page) yield deserialize<IssueEvent>(json);
      revision += page.length;
    }
  }

  async at(identifier: string, revision: number): Promise<PastIssue> {
    const past = new PastIssue();
    for await (const event of this.events(identifier)) {
      past.fold(event);
      if (event.revision === revision) break;
    }
    return past;
  }

  async issue(mark: IssueMark): Promise<IssueRef> {
    return this.refOf(await this.at(mark.identifier, mark.revision), mark);
  }

  /** The issue and its claim are as they were. What it tells of other issues, and the rules, are as they are now. */
  async grant(mark: GrantMark): Promise<{ grant: GrantRef; rules: string }> {
    const past = await this.at(mark.identifier, mark.revision);
    const own = { issue: this.refOf(past, mark), claimIn: mark.claimIn, ...ownPartOf(past.issue!) };
    return this.now((project) => ({
      grant: { ...own, ...surroundingsOf(project, project.node(mark.identifier)) },
      rules: rulesFor(project, past.issue!),
    }));
  }

  now<Answer>(read: (project: Project) => Answer): Promise<Answer> {
    return this.loop.submit({ decide: () => read(this.loop.state), readOnly: true });
  }

  private refOf(past: PastIssue, { effectivePriority }: IssueMark): IssueRef {
    const { summary, bodyIn } = past.asOf(past.at, this.loop.state.settings)!;
    return { summary: { ...summary, effectivePriority }, bodyIn };
  }
}
