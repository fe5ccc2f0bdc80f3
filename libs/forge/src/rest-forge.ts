import { stripVTControlCharacters } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { readChanges } from './changes.js';
import type { Pager } from './changes.js';
import { hasNextPage } from './http/api.js';
import type { Api } from './http/api.js';
import { Refusal } from './http/faults.js';
import { ForgeFault, isFault } from './port.js';
import type { ForgeChanges, ForgeComment, ForgeIssue, ForgePull, ForgeRepository, MergeObstacle } from './port.js';
import { commentShape, listOf } from './shapes.js';
import type { Listed } from './shapes.js';

/** The part of the port in which GitHub's and Gitea's APIs agree. */
export abstract class RestForge {
  protected abstract readonly issueShape: z.ZodType<Listed<ForgeIssue>>;
  protected abstract readonly pullShape: z.ZodType<ForgePull>;
  protected abstract readonly pagers: { issues: Pager<ForgeIssue>; comments: Pager<ForgeComment> };
  /** What, beside the state, lists issues newest first. */
  protected abstract readonly issueQuery: Record<string, string>;
  private readonly writers = new LRUCache<string, boolean>({ max: 1000, ttl: 60_000 });

  constructor(
    protected readonly api: Api,
    /** `/repos/OWNER/REPO`. */
    protected readonly path: string,
  ) {}

  abstract repository(): Promise<ForgeRepository>;
  protected abstract askCanWrite(login: string): Promise<boolean>;

  async canWrite(login: string): Promise<boolean> {
    const key = login.toLowerCase();
    if (key === 'ghost' || key === '') return false;
    const known = this.writers.get(key);
    if (known !== undefined) return known;
    const answer = await this.askCanWrite(login);
    this.writers.set(key, answer);
    return answer;
  }

  async changes(cursor: string | null): Promise<ForgeChanges> {
    try {
      return await readChanges(this.pagers, cursor);
    } catch (error) {
      // A repository with its issues switched off still has pull requests to follow.
      if (!isFault(error, 'gone') || (await this.repository()).hasIssues) throw error;
      return { issues: [], comments: [], cursor: cursor ?? '', more: false };
    }
  }

  async openIssues(page: number): Promise<{ numbers: number[]; last: boolean }> {
    const query = { ...this.issueQuery, state: 'open' };
    const { items, answer } = await this.api.page(`${this.path}/issues`, listOf(this.issueShape), query, page);
    const numbers = items.filter(({ ofPull }) => !ofPull).map(({ item }) => item.number);
    return { numbers, last: !hasNextPage(answer) };
  }

  async issue(number: number): Promise<ForgeIssue> {
    const { item, ofPull } = await this.ofItem(this.api.get(`${this.path}/issues/${number}`, this.issueShape));
    if (ofPull) throw new ForgeFault('gone', `#${number} is a pull request, not an issue.`);
    return item;
  }

  pull(number: number): Promise<ForgePull> {
    return this.ofItem(this.api.get(`${this.path}/pulls/${number}`, this.pullShape));
  }

  async createComment(number: number, body: string): Promise<ForgeComment> {
    const path = `${this.path}/issues/${number}/comments`;
    return (await this.ofItem(this.api.write('POST', path, { body }, commentShape))).item;
  }

  async editComment(id: number, body: string): Promise<ForgeComment> {
    const path = `${this.path}/issues/comments/${id}`;
    return (await this.ofItem(this.api.write('PATCH', path, { body }, commentShape))).item;
  }

  /** Lets `gone` and `moved` through only if they are about the issue, comment or pull request itself. */
  protected async ofItem<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (!isFault(error, 'gone', 'moved')) throw error;
      const { hasIssues } = await this.repository().catch((cause: unknown) => {
        if (!isFault(cause, 'gone', 'moved')) throw cause;
        throw new ForgeFault('forbidden', `The repository is out of reach. ${cause.message}`);
      });
      if (!hasIssues && error.message.includes(`${this.path}/issues`))
        throw new ForgeFault('forbidden', "The repository's issues are switched off. Switch them on in its settings.");
      throw error;
    }
  }

  /** The forges give one status to several causes, and name only the first that they find. */
  protected async mergeFault(error: unknown, number: number, headCommit: string): Promise<unknown> {
    if (!(error instanceof Refusal) || ![405, 409, 422].includes(error.status)) return error;
    const pull = await this.pull(number);
    const moved = error.status === 409 && /head out of date|head branch was modified/i.test(error.reason);
    if (moved || (pull.state === 'open' && pull.headCommit !== headCommit))
      return new ForgeFault('head-moved', `The head of #${number} is no longer ${headCommit}, so it was not merged.`);
    const message = `#${number} was not merged: ${error.reason || `it is ${pull.state}`}`;
    return new ForgeFault('not-mergeable', message, { obstacle: this.obstacleOf(error.reason, pull) });
  }

  protected obstacleOf(reason: string, pull: ForgePull): MergeObstacle {
    if (pull.state !== 'open' || pull.draft) return 'refused';
    if (/conflict/i.test(reason)) return 'conflicts';
    if (/behind|up[ -]to[ -]date/i.test(reason)) return 'behind';
    return /try (the merge )?again|push out of date/i.test(reason) ? 'later' : 'refused';
  }
}

/** Enough bytes of a log for `maxCharacters` of it, with the colours and times that are taken out. */
export function logBytes(maxCharacters: number): number {
  return maxCharacters * 8 + 1024;
}

export function plainLog(log: string, maxCharacters: number): string | null {
  const plain = stripVTControlCharacters(log)
    .replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, '')
    .replaceAll('\r\n', '\n')
    .trimEnd();
  return plain.slice(Math.max(0, plain.length - maxCharacters)).toWellFormed() || null;
}

/** Given no head to expect, a forge merges whatever is there. */
export function requireHead(headCommit: string): void {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(headCommit))
    throw new ForgeFault('invalid', 'A merge needs the full id of the commit that is expected at the head.');
}
