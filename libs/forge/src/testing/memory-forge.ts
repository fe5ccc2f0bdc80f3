import { createHash } from 'node:crypto';
import { ForgeFault } from '../port.js';
import type { FaultKind, Forge, ForgeChanges, ForgeCheck, ForgeComment, ForgeIssue, ForgePull } from '../port.js';
import type { BranchRules, MergeObstacle } from '../port.js';
import type { ForgeRepository, ForgeReview, IssueActors, IssueEdit, IssueLinks } from '../port.js';

export interface MemoryForgeOptions {
  repository?: string;
  now?: () => number;
  /** The most issues and comments that one call of `changes` tells. */
  batchSize?: number;
  /** For tests with a real repository: where a branch is, in place of `push`. */
  headOf?: (branch: string) => string | undefined;
}

interface IssueRecord extends IssueActors {
  issue: Omit<ForgeIssue, 'mayHaveLinks'>;
  blockedBy: number[];
  parent: number | null;
  version: number;
}

interface Failure {
  fault: ForgeFault;
  method?: keyof Forge;
  /** The call takes effect, and only its answer is lost. */
  afterWrite?: boolean;
  times: number;
}

/** A repository on a forge, in memory. `as(login)` is the port as that person sees it; `dibs` may write from the start. */
export class MemoryForge {
  /** Every call of the port, oldest first. */
  readonly calls: { login: string; method: keyof Forge }[] = [];
  readonly repository: ForgeRepository;
  private readonly writers = new Set(['dibs']);
  private readonly issues = new Map<number, IssueRecord>();
  /** Issues that have had a parent. */
  private readonly children = new Set<number>();
  private readonly moved = new Map<number, string>();
  private readonly comments = new Map<number, { comment: ForgeComment; version: number }>();
  private readonly pulls = new Map<number, { pull: ForgePull; reviews: Omit<ForgeReview, 'authorCanWrite'>[] }>();
  private readonly branches = new Map<string, string>();
  private readonly checks = new Map<string, Map<string, ForgeCheck>>();
  private readonly logs = new Map<string, string>();
  private failures: Failure[] = [];
  private mergeRefusal: ForgeFault | null = null;
  private readonly rules = new Map<string, BranchRules>();
  private lastNumber = 0;
  private lastId = 1000;
  private version = 0;

  constructor(private readonly options: MemoryForgeOptions = {}) {
    const fullName = options.repository ?? 'acme/shop';
    const url = `https://forge.example/${fullName}`;
    this.repository = {
      fullName,
      url,
      cloneUrl: `${url}.git`,
      defaultBranch: 'main',
      private: false,
      archived: false,
      hasIssues: true,
      canPush: true,
      mergeMethods: ['merge', 'squash', 'rebase'],
    };
  }

  as(login: string): Forge {
    const methods = Object.entries(this.port(login)) as [keyof Forge, (...args: unknown[]) => unknown][];
    const calls = methods.map(([method, run]) => [
      method,
      async (...args: unknown[]) => {
        this.calls.push({ login, method });
        const failure = this.failures.find((each) => each.times > 0 && (each.method ?? method) === method);
        if (!failure) return structuredClone(run(...args));
        failure.times--;
        if (failure.afterWrite) run(...args);
        throw failure.fault;
      },
    ]);
    return Object.fromEntries(calls) as Forge;
  }

  /** Makes the next call fail, or the next of one method. `times: Infinity` lasts until `recover`. */
  failNext(fault: ForgeFault | FaultKind, when: Partial<Omit<Failure, 'fault'>> = {}): void {
    const details = fault === 'rate-limit' ? { retryAt: this.now() + 60_000 } : {};
    const made = typeof fault === 'string' ? new ForgeFault(fault, `The forge failed: ${fault}.`, details) : fault;
    this.failures.push({ times: 1, ...when, fault: made });
  }

  recover(): void {
    this.failures = [];
  }

  grantWrite(login: string): void {
    this.writers.add(login);
  }

  revokeWrite(login: string): void {
    this.writers.delete(login);
  }

  push(branch: string, commit: string): void {
    this.branches.set(branch, commit);
  }

  setCheck(commit: string, check: Pick<ForgeCheck, 'name' | 'state'> & Partial<ForgeCheck> & { log?: string }): void {
    const { log, ...fields } = check;
    const logId = log === undefined ? null : String(++this.lastId);
    if (logId !== null) this.logs.set(logId, log ?? '');
    const checks = this.checks.get(commit) ?? new Map<string, ForgeCheck>();
    this.checks.set(commit, checks.set(check.name, { summary: '', url: null, logId, ...fields }));
  }

  /** Reviews the present head, unless `commit` names another. Returns the review's id. */
  review(number: number, login: string, review: Pick<ForgeReview, 'state'> & Partial<ForgeReview>): number {
    const { pull, reviews } = this.pullRecord(number);
    const id = ++this.lastId;
    const defaults = { url: `${pull.url}#review-${id}`, commit: pull.headCommit, body: '', comments: [] };
    reviews.push({ ...defaults, id, author: login, submittedAt: this.time(), ...review });
    return id;
  }

  dismissReview(number: number, id: number): void {
    for (const review of this.pullRecord(number).reviews) if (review.id === id) review.state = 'dismissed';
  }

  setMergeability(number: number, mergeability: ForgePull['mergeability']): void {
    this.pullRecord(number).pull.mergeability = mergeability;
  }

  setConflicts(number: number, conflicts = true): void {
    this.setMergeability(number, conflicts ? 'conflicts' : 'clean');
  }

  /** As a protected branch does. Null allows merges again. */
  refuseMerges(reason: string | null, obstacle: MergeObstacle = 'refused'): void {
    this.mergeRefusal = reason === null ? null : new ForgeFault('not-mergeable', reason, { obstacle });
  }

  /** A merge into the branch then needs these checks to pass, and this many writers' approvals. */
  protect(branch: string, rules: Partial<BranchRules>): void {
    this.rules.set(branch, { requiredChecks: [], requiredApprovals: 0, ...rules });
  }

  block(number: number, blocker: number): void {
    this.unblock(number, blocker);
    this.issueRecord(number).blockedBy.push(blocker);
  }

  unblock(number: number, blocker: number): void {
    const record = this.touch(number);
    record.blockedBy = record.blockedBy.filter((each) => each !== blocker);
  }

  setParent(number: number, parent: number | null): void {
    const record = this.touch(number);
    for (const each of [record.parent, parent]) if (each !== null && this.issues.has(each)) this.touch(each);
    record.parent = parent;
    this.children.add(number);
  }

  deleteIssue(number: number): void {
    this.issues.delete(number);
    for (const [id, { comment }] of this.comments) if (comment.issue === number) this.comments.delete(id);
  }

  moveIssue(number: number, to = 'https://forge.example/acme/elsewhere/issues/1'): void {
    this.deleteIssue(number);
    this.moved.set(number, to);
  }

  deleteComment(id: number): void {
    const record = this.issues.get(this.comments.get(id)?.comment.issue ?? 0);
    if (record) record.issue.commentCount--;
    this.comments.delete(id);
  }

  allIssues(): ForgeIssue[] {
    return [...this.issues.keys()].map((number) => this.issue(number));
  }

  allComments(): ForgeComment[] {
    return [...this.comments.values()].map(({ comment }) => ({ ...comment }));
  }

  allPulls(): ForgePull[] {
    return [...this.pulls.keys()].map((number) => ({ ...this.pullRecord(number).pull }));
  }

  private port(login: string): {
    [M in keyof Forge]: (...args: Parameters<Forge[M]>) => Awaited<ReturnType<Forge[M]>>;
  } {
    return {
      repository: () => ({ ...this.repository, canPush: this.writers.has(login) }),
      whoAmI: () => login,
      canWrite: (other) => this.writers.has(other),
      changes: (cursor) => this.changes(Number(cursor)),
      openIssues: (page) => {
        const open = [...this.issues.values()].filter(({ issue }) => issue.state === 'open').reverse();
        const numbers = open.slice((page - 1) * 50, page * 50).map(({ issue }) => issue.number);
        return { numbers, last: page * 50 >= open.length };
      },
      issue: (number) => this.issue(number),
      actors: (number) => {
        const { closedBy, reopenedBy } = this.issueRecord(number);
        return { closedBy, reopenedBy };
      },
      links: (number) => this.links(number),
      createIssue: (issue) => this.createIssue(login, issue),
      editIssue: (number, edit) => this.editIssue(login, number, edit),
      comments: (number) => {
        this.urlOf(number);
        return this.allComments().filter((comment) => comment.issue === number);
      },
      createComment: (number, body) => this.createComment(login, number, body),
      editComment: (id, body) => this.editComment(login, id, body),
      findPull: (branch) => {
        const pulls = this.allPulls().filter((pull) => pull.headBranch === branch);
        return pulls.find((pull) => pull.state === 'open') ?? pulls.at(-1) ?? null;
      },
      pull: (number) => this.pullRecord(number).pull,
      openPull: (pull) => this.openPull(login, pull),
      editPull: (number, { title, body, state }) => {
        const { pull } = this.pullRecord(number);
        this.requireAccess(login, pull.author);
        if (state && pull.state === 'merged') throw new ForgeFault('invalid', `#${number} is merged.`);
        return Object.assign(pull, { title: title ?? pull.title, body: body ?? pull.body, state: state ?? pull.state });
      },
      markReady: (number) => void (this.pullRecord(number).pull.draft = false),
      checks: (commit) => [...(this.checks.get(commit)?.values() ?? [])],
      logTail: (check, maxCharacters) => this.logs.get(check.logId ?? '')?.slice(-maxCharacters) ?? null,
      reviews: (number) =>
        this.pullRecord(number).reviews.map((each) => ({ ...each, authorCanWrite: this.writers.has(each.author) })),
      branchRules: (branch) => this.rules.get(branch) ?? { requiredChecks: [], requiredApprovals: 0 },
      merge: (number, { headCommit }) => this.merge(login, number, headCommit),
    };
  }

  private changes(after: number): ForgeChanges {
    const changed = [...this.issues.values(), ...this.comments.values()]
      .filter((each) => each.version > after && ('issue' in each || this.issues.has(each.comment.issue)))
      .sort((a, b) => a.version - b.version);
    const told = changed.slice(0, this.options.batchSize ?? 500);
    const comments = told.flatMap((each) => ('comment' in each ? [each.comment] : []));
    const numbers = told.flatMap((each) => ('issue' in each ? [each.issue.number] : []));
    // A comment never arrives ahead of its issue, even if the issue's own turn is in a later batch.
    const later = comments.map(({ issue }) => issue).filter((number) => this.issueRecord(number).version > after);
    return {
      issues: [...new Set([...numbers, ...later])].map((number) => this.issue(number)),
      comments,
      cursor: String(told.at(-1)?.version ?? after),
      more: told.length < changed.length,
    };
  }

  private issue(number: number): ForgeIssue {
    const { blockedBy, parent, subIssues } = this.links(number);
    const mayHaveLinks = blockedBy.length > 0 || parent !== null || subIssues.length > 0;
    const { issue } = this.issueRecord(number);
    return { ...issue, labels: [...issue.labels], mayHaveLinks };
  }

  private links(number: number): IssueLinks {
    const { blockedBy, parent } = this.issueRecord(number);
    const subIssues: number[] = [];
    for (const child of this.children) if (this.issues.get(child)?.parent === number) subIssues.push(child);
    return {
      blockedBy: blockedBy.filter((each) => this.issues.has(each)),
      parent: parent !== null && this.issues.has(parent) ? parent : null,
      subIssues,
    };
  }

  private createIssue(author: string, { title, body, labels = [] }: Parameters<Forge['createIssue']>[0]): ForgeIssue {
    if (title.trim() === '') throw new ForgeFault('invalid', 'An issue needs a title.');
    const number = ++this.lastNumber;
    const at = this.time();
    this.issues.set(number, {
      issue: {
        id: 500_000 + number,
        commentCount: 0,
        number,
        url: `${this.repository.url}/issues/${number}`,
        title,
        body,
        labels: [...new Set(labels)],
        state: 'open',
        closeReason: null,
        author,
        createdAt: at,
        updatedAt: at,
        closedAt: null,
      },
      closedBy: null,
      reopenedBy: null,
      blockedBy: [],
      parent: null,
      version: ++this.version,
    });
    return this.issue(number);
  }

  private editIssue(login: string, number: number, edit: IssueEdit): ForgeIssue {
    this.requireAccess(login, this.issueRecord(number).issue.author);
    const record = this.touch(number);
    const { issue } = record;
    issue.title = edit.title ?? issue.title;
    issue.body = edit.body ?? issue.body;
    const labels = new Set([...issue.labels, ...(edit.addLabels ?? [])]);
    issue.labels = [...labels].filter((label) => !edit.removeLabels?.includes(label));
    if (edit.state !== undefined && edit.state !== issue.state) {
      const closed = edit.state === 'closed';
      issue.state = edit.state;
      issue.closeReason = closed ? (edit.closeReason ?? 'completed') : null;
      issue.closedAt = closed ? this.time() : null;
      record.closedBy = closed ? login : null;
      record.reopenedBy = closed ? null : login;
    }
    return this.issue(number);
  }

  private createComment(author: string, issue: number, body: string): ForgeComment {
    const id = ++this.lastId;
    const url = `${this.urlOf(issue)}#issuecomment-${id}`;
    const comment = { id, issue, url, body, author, createdAt: this.time(), updatedAt: this.time() };
    if (this.issues.has(issue)) this.touch(issue).issue.commentCount++;
    this.comments.set(id, { comment, version: ++this.version });
    return comment;
  }

  private editComment(login: string, id: number, body: string): ForgeComment {
    const record = this.comments.get(id);
    if (!record) throw new ForgeFault('gone', `There is no comment ${id}.`);
    this.requireAccess(login, record.comment.author);
    record.version = ++this.version;
    return Object.assign(record.comment, { body, updatedAt: this.time() });
  }

  private openPull(author: string, fields: Parameters<Forge['openPull']>[0]): ForgePull {
    const headCommit = this.headOf(fields.headBranch);
    if (headCommit === undefined) throw new ForgeFault('invalid', `There is no branch ${fields.headBranch}.`);
    if (this.allPulls().some((pull) => pull.headBranch === fields.headBranch && pull.state === 'open'))
      throw new ForgeFault('invalid', `${fields.headBranch} has an open pull request.`);
    const number = ++this.lastNumber;
    const pull: ForgePull = {
      ...fields,
      number,
      url: `${this.repository.url}/pulls/${number}`,
      author,
      state: 'open',
      draft: true,
      headCommit,
      mergeability: 'clean',
      mergeCommit: null,
      mergedBy: null,
    };
    this.pulls.set(number, { pull, reviews: [] });
    return pull;
  }

  private merge(login: string, number: number, headCommit: string): { mergeCommit: string } {
    const { pull } = this.pullRecord(number);
    this.requireAccess(login);
    if (pull.state !== 'open') throw new ForgeFault('not-mergeable', `#${number} is ${pull.state}.`);
    if (pull.headCommit !== headCommit) throw new ForgeFault('head-moved', `The head of #${number} has moved.`);
    if (pull.draft) throw new ForgeFault('not-mergeable', `#${number} is a draft.`);
    if (pull.mergeability === 'conflicts')
      throw new ForgeFault('not-mergeable', `#${number} has conflicts.`, { obstacle: 'conflicts' });
    if (this.mergeRefusal !== null) throw this.mergeRefusal;
    const rules = this.rules.get(pull.baseBranch);
    if (rules?.requiredChecks.some((name) => this.checks.get(headCommit)?.get(name)?.state !== 'passed'))
      throw new ForgeFault('not-mergeable', 'A required check has not passed.');
    const approvals = this.pullRecord(number).reviews.filter(
      (each) => each.state === 'approved' && this.writers.has(each.author),
    );
    if (new Set(approvals.map(({ author }) => author)).size < (rules?.requiredApprovals ?? 0))
      throw new ForgeFault('not-mergeable', 'There are not enough approvals.');
    const mergeCommit = createHash('sha1').update(headCommit).digest('hex');
    Object.assign(pull, { state: 'merged', mergeCommit, mergedBy: login });
    this.push(pull.baseBranch, mergeCommit);
    // Both forges close the issues that a merged pull request says it closes.
    for (const [, closes] of pull.body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi))
      if (this.issues.has(Number(closes))) this.editIssue(login, Number(closes), { state: 'closed' });
    return { mergeCommit };
  }

  private issueRecord(number: number): IssueRecord {
    const movedTo = this.moved.get(number);
    if (movedTo) throw new ForgeFault('moved', `#${number} has moved to ${movedTo}.`, { movedTo });
    const record = this.issues.get(number);
    if (!record) throw new ForgeFault('gone', `There is no issue #${number}.`);
    return record;
  }

  private pullRecord(number: number): { pull: ForgePull; reviews: Omit<ForgeReview, 'authorCanWrite'>[] } {
    const record = this.pulls.get(number);
    if (!record) throw new ForgeFault('gone', `There is no pull request #${number}.`);
    const { pull } = record;
    if (pull.state === 'open') pull.headCommit = this.headOf(pull.headBranch) ?? pull.headCommit;
    return record;
  }

  private touch(number: number): IssueRecord {
    const record = this.issueRecord(number);
    record.issue.updatedAt = this.time();
    record.version = ++this.version;
    return record;
  }

  private requireAccess(login: string, author?: string): void {
    if (login !== author && !this.writers.has(login)) throw new ForgeFault('forbidden', `${login} may not write.`);
  }

  private urlOf(number: number): string {
    return this.pulls.get(number)?.pull.url ?? this.issueRecord(number).issue.url;
  }

  private headOf(branch: string): string | undefined {
    return this.options.headOf ? this.options.headOf(branch) : this.branches.get(branch);
  }

  private now(): number {
    return (this.options.now ?? Date.now)();
  }

  private time(): string {
    return new Date(Math.floor(this.now() / 1000) * 1000).toISOString();
  }
}
