import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Forge, ForgeCheck, ForgeComment, ForgeIssue, ForgePull, ForgeReview } from '../port.js';

export type Person = 'dibs' | 'member' | 'outsider';

/** A repository, and what people and CI do in it that the port cannot. `dibs` and `member` may write. */
export interface Stage {
  fullName: string;
  logins: Record<Person, string>;
  forges: Record<Person, Forge>;
  /** Adds a commit to the branch, which starts from main. */
  push(branch: string): Promise<string>;
  setCheck(commit: string, check: Pick<ForgeCheck, 'name' | 'state' | 'summary'> & { log?: string }): Promise<unknown>;
  review(number: number, by: Person, review: Pick<ForgeReview, 'state' | 'body' | 'comments'>): Promise<number>;
  dismiss(number: number, review: number): Promise<unknown>;
  /** The branch then needs the check `tests`, and one approval. */
  protect?(branch: string): Promise<unknown>;
  makeConflict?(pull: ForgePull): Promise<unknown>;
  block?(number: number, blocker: number): Promise<unknown>;
  setParent?(number: number, parent: number): Promise<unknown>;
  deleteIssue?(number: number): Promise<unknown>;
  moveIssue?(number: number): Promise<unknown>;
}

/** What a forge may be without. A case that needs one is left out for it. */
export type Feature =
  | 'blockers'
  | 'sub-issues'
  | 'deleting'
  | 'transfers'
  | 'close reasons'
  | 'marking ready'
  | 'following pushes'
  | 'conflicts'
  | 'conflicts as an obstacle'
  | 'logs'
  | 'review lines'
  | 'branch rules'
  | 'pull comments apart';

/** Calls `changes` until it has no more, and gives the last that was told of each item. */
export async function readAll(forge: Forge, from: string | null) {
  const issues = new Map<number, ForgeIssue>();
  const comments = new Map<number, ForgeComment>();
  for (let cursor = from; ;) {
    const changes = await forge.changes(cursor);
    for (const issue of changes.issues) issues.set(issue.number, issue);
    for (const comment of changes.comments) comments.set(comment.id, comment);
    cursor = changes.cursor;
    if (!changes.more) return { issues, comments, cursor };
  }
}

/** A forge does some of its work in the background, and gives no signal of it. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + 60_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const awkwardText = 'Ünï 日本語 🎉 "quoted" <b>&amp;</b> %20 {owner} :repo \\n\n\n- `code`';
const secondsInUtc = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

/** What every forge must do. The cases share one repository. */
export function forgeSuite(name: string, lacks: Feature[], open: () => Promise<Stage>) {
  const has = (feature: Feature) => !lacks.includes(feature);
  const testWith = (features: Feature[], title: string, run: () => Promise<void>) => {
    if (features.every(has)) test(title, run);
  };
  let stage: Stage;
  let dibs: Forge;
  let member: Forge;
  let outsider: Forge;
  let branches = 0;

  const file = (by = member) => by.createIssue({ title: 'The cart forgets', body: 'Steps' });
  const propose = async (baseBranch = 'main') => {
    const headBranch = `dibs/shop-${++branches}`;
    await stage.push(headBranch);
    return dibs.openPull({ headBranch, baseBranch, title: 'Keep the cart', body: 'Outcome' });
  };
  const proposeReady = async (baseBranch?: string) => {
    const { number } = await propose(baseBranch);
    await dibs.markReady(number);
    return eventually(async () => {
      const pull = await dibs.pull(number);
      expect(pull.mergeability).toBe('clean');
      return pull;
    });
  };
  const merge = ({ number, headCommit }: ForgePull) => dibs.merge(number, { headCommit, method: 'merge' });

  describe(name, () => {
    beforeAll(async () => {
      stage = await open();
      ({ dibs, member, outsider } = stage.forges);
    });

    test('names the repository and the credential', async () => {
      expect(await dibs.repository()).toMatchObject({
        fullName: stage.fullName,
        cloneUrl: expect.stringContaining(`${stage.fullName}.git`),
        defaultBranch: 'main',
        archived: false,
        hasIssues: true,
        mergeMethods: ['merge', 'squash', 'rebase'],
      });
      expect(await dibs.whoAmI()).toBe(stage.logins.dibs);
    });

    test('tells writers from everybody else', async () => {
      const logins = [stage.logins.dibs, stage.logins.member, stage.logins.outsider, 'nobody-at-all', 'ghost'];
      const answers = [];
      for (const login of logins) answers.push(await dibs.canWrite(login));
      expect(answers).toEqual([true, true, false, false, false]);
    });

    test('keeps text as it was written, and makes missing labels', async () => {
      const title = 'Ünï "quoted" <b> 100% {x}';
      const made = await dibs.createIssue({ title, body: awkwardText, labels: ['good first issue'] });
      expect(made).toMatchObject({ title, body: awkwardText, labels: ['good first issue'], author: stage.logins.dibs });
      expect(made).toMatchObject({ state: 'open', closeReason: null, closedAt: null, createdAt: secondsInUtc });
      expect(await member.issue(made.number)).toMatchObject({ id: made.id, title, body: awkwardText, url: made.url });
    });

    test('an edit changes only what it names, and can empty the body', async () => {
      const { number } = await member.createIssue({ title: 'Old', body: 'Text', labels: ['bug', 'area: a/b #1'] });
      expect(await dibs.editIssue(number, { title: 'New' })).toMatchObject({ title: 'New', body: 'Text' });
      expect(await dibs.editIssue(number, { body: '' })).toMatchObject({ title: 'New', body: '' });
      const relabeled = await dibs.editIssue(number, {
        addLabels: ['ürgent', 'bug'],
        removeLabels: ['area: a/b #1', 'absent'],
      });
      expect(relabeled.labels.sort()).toEqual(['bug', 'ürgent']);
    });

    test('says who closed an issue, and who reopened it', async () => {
      const { number } = await file();
      const closed = await member.editIssue(number, { state: 'closed', closeReason: 'not_planned' });
      expect(closed).toMatchObject({
        state: 'closed',
        closedAt: secondsInUtc,
        closeReason: has('close reasons') ? 'not_planned' : null,
      });
      expect(await dibs.actors(number)).toMatchObject({ closedBy: stage.logins.member, reopenedBy: null });
      expect(await dibs.editIssue(number, { state: 'open' })).toMatchObject({
        state: 'open',
        closedAt: null,
        closeReason: null,
      });
      expect(await dibs.actors(number)).toMatchObject({ closedBy: null, reopenedBy: stage.logins.dibs });
    });

    test('refuses an issue without a title', async () => {
      await expect(dibs.createIssue({ title: '', body: 'Text' })).rejects.toMatchObject({ kind: 'invalid' });
    });

    test('lists, makes and edits comments', async () => {
      const { number } = await file();
      const first = await outsider.createComment(number, awkwardText);
      const second = await dibs.createComment(number, 'Claimed');
      await dibs.editComment(second.id, 'Merged');
      expect(await dibs.comments(number)).toMatchObject([
        { id: first.id, issue: number, author: stage.logins.outsider, body: awkwardText },
        { id: second.id, issue: number, author: stage.logins.dibs, body: 'Merged' },
      ]);
      expect((await dibs.issue(number)).commentCount).toBe(2);
      await expect(dibs.editComment(999_999, 'Text')).rejects.toMatchObject({ kind: 'gone' });
    });

    test('tells each change, even one in the second of the last read', async () => {
      const { number } = await file();
      let read = await readAll(dibs, null);
      expect(read.issues.get(number)?.title).toBe('The cart forgets');
      for (const title of ['One', 'Two', 'One']) {
        await member.editIssue(number, { title });
        read = await readAll(dibs, read.cursor);
        expect(read.issues.get(number)?.title).toBe(title);
      }
      const { id } = await member.createComment(number, 'First');
      read = await readAll(dibs, read.cursor);
      expect(read.comments.get(id)).toMatchObject({ issue: number, body: 'First' });
      await member.editComment(id, 'Second');
      await member.editIssue(number, { state: 'closed', addLabels: ['bug'] });
      read = await readAll(dibs, read.cursor);
      expect(read.comments.get(id)?.body).toBe('Second');
      expect(read.issues.get(number)).toMatchObject({ state: 'closed', labels: ['bug'] });
    });

    test('lists the open issues', async () => {
      const closed = await file();
      await member.editIssue(closed.number, { state: 'closed' });
      const open = await file();
      const { numbers, last } = await dibs.openIssues(1);
      expect(numbers).toContain(open.number);
      expect(numbers).not.toContain(closed.number);
      expect(last).toBe(true);
    });

    test('a pull request is no issue', async () => {
      const { number } = await propose();
      const comment = await dibs.createComment(number, 'On the pull request');
      expect(await dibs.comments(number)).toMatchObject([{ id: comment.id, issue: number }]);
      const read = await readAll(dibs, null);
      expect(read.issues.has(number)).toBe(false);
      if (has('pull comments apart')) expect(read.comments.has(comment.id)).toBe(false);
      expect((await dibs.openIssues(1)).numbers).not.toContain(number);
      await expect(dibs.issue(number)).rejects.toMatchObject({ kind: 'gone' });
      await expect(dibs.editIssue(number, { state: 'closed' })).rejects.toMatchObject({ kind: 'gone' });
    });

    testWith(['blockers'], 'tells a new blocker as a change, and lists it', async () => {
      const blocker = await file();
      const { number } = await file();
      expect(await dibs.links(number)).toEqual({ blockedBy: [], parent: null, subIssues: [] });
      const { cursor } = await readAll(dibs, null);
      await stage.block!(number, blocker.number);
      expect((await readAll(dibs, cursor)).issues.get(number)?.mayHaveLinks).toBe(true);
      expect((await dibs.links(number)).blockedBy).toEqual([blocker.number]);
      expect((await dibs.links(blocker.number)).blockedBy).toEqual([]);
    });

    testWith(['sub-issues'], 'gives parents and sub-issues', async () => {
      const parent = await file();
      const child = await file();
      expect(child.mayHaveLinks).toBe(false);
      await stage.setParent!(child.number, parent.number);
      expect(await dibs.links(child.number)).toEqual({ blockedBy: [], parent: parent.number, subIssues: [] });
      expect(await dibs.links(parent.number)).toEqual({ blockedBy: [], parent: null, subIssues: [child.number] });
    });

    testWith(['deleting'], 'a deleted issue is gone, for reads and writes', async () => {
      const { number } = await file();
      await stage.deleteIssue!(number);
      const calls = [
        () => dibs.issue(number),
        () => dibs.actors(number),
        () => dibs.links(number),
        () => dibs.comments(number),
        () => dibs.createComment(number, 'Text'),
        () => dibs.editIssue(number, { state: 'closed' }),
      ];
      for (const call of calls) await expect(call()).rejects.toMatchObject({ kind: 'gone' });
    });

    testWith(['transfers'], 'a transferred issue has moved', async () => {
      const { number } = await file();
      await stage.moveIssue!(number);
      await expect(dibs.issue(number)).rejects.toMatchObject({
        kind: 'moved',
        movedTo: expect.stringContaining('/issues/'),
      });
    });

    test('opens a draft, finds it by its branch, and refuses to merge it or to open a second', async () => {
      const headBranch = 'dibs/found';
      const headCommit = await stage.push(headBranch);
      expect(await dibs.findPull(headBranch)).toBeNull();
      const proposal = { headBranch, baseBranch: 'main', title: 'Keep the cart', body: awkwardText };
      const pull = await dibs.openPull(proposal);
      const expected = {
        ...proposal,
        headCommit,
        state: 'open',
        draft: true,
        author: stage.logins.dibs,
        mergeCommit: null,
      };
      expect(pull).toMatchObject(expected);
      expect(await dibs.findPull(headBranch)).toMatchObject({ ...expected, number: pull.number });
      expect(await dibs.findPull('dibs/foun')).toBeNull();
      await expect(merge(pull)).rejects.toMatchObject({ kind: 'not-mergeable', obstacle: 'refused' });
      if (has('following pushes')) {
        await expect(dibs.openPull(proposal)).rejects.toMatchObject({ kind: 'invalid' });
        await expect(dibs.openPull({ ...proposal, headBranch: 'never-pushed' })).rejects.toMatchObject({
          kind: 'invalid',
        });
      }
    });

    test('edits and closes a draft, and finds the open one before the closed', async () => {
      const { number, headBranch } = await propose();
      expect(await dibs.editPull(number, { title: 'Better' })).toMatchObject({
        title: 'Better',
        body: 'Outcome',
        draft: true,
      });
      expect(await dibs.editPull(number, { body: 'More' })).toMatchObject({
        title: 'Better',
        body: 'More',
        draft: true,
      });
      await member.editPull(number, { state: 'closed' });
      expect(await dibs.findPull(headBranch)).toMatchObject({
        number,
        state: 'closed',
        body: 'More',
        mergeCommit: null,
        mergedBy: null,
      });
      const again = await dibs.openPull({ headBranch, baseBranch: 'main', title: 'Again', body: '' });
      expect((await dibs.findPull(headBranch))?.number).toBe(again.number);
      await expect(dibs.pull(999_999)).rejects.toMatchObject({ kind: 'gone' });
    });

    test("gives each check's latest result on that very commit", async () => {
      const old = await stage.push('dibs/checked');
      expect(await dibs.checks(old)).toEqual([]);
      await stage.setCheck(old, { name: 'tests', state: 'pending', summary: '' });
      await stage.setCheck(old, { name: 'tests', state: 'failed', summary: '2 failed' });
      await stage.setCheck(old, { name: 'ci/lint', state: 'passed', summary: '' });
      await stage.setCheck(old, { name: 'deploy', state: 'pending', summary: '' });
      await stage.setCheck(old, { name: 'docs', state: 'skipped', summary: '' });
      const checks = (await dibs.checks(old)).sort((a, b) => a.name.localeCompare(b.name));
      expect(checks).toMatchObject([
        { name: 'ci/lint', state: 'passed' },
        { name: 'deploy', state: 'pending' },
        { name: 'docs', state: 'skipped' },
        { name: 'tests', state: 'failed', summary: '2 failed' },
      ]);
      expect(await dibs.logTail(checks[0]!, 100)).toBeNull();
      expect(await dibs.checks(await stage.push('dibs/checked'))).toEqual([]);
    });

    testWith(['logs'], "gives the end of a failed check's log", async () => {
      const commit = await stage.push('dibs/logged');
      await stage.setCheck(commit, {
        name: 'tests',
        state: 'failed',
        summary: '',
        log: `${'ok\n'.repeat(5000)}FAIL cart`,
      });
      const [check] = await dibs.checks(commit);
      expect(await dibs.logTail(check!, 12)).toBe('ok\nFAIL cart');
    });

    test('gives reviews with their commit, file and line, and whether the author may write', async () => {
      const { number, headCommit, headBranch } = await propose();
      const comments = [{ path: `${headBranch}.txt`, line: 1, body: 'Off by one' }];
      await stage.review(number, 'member', { state: 'changes_requested', body: 'Not yet', comments });
      await stage.review(number, 'outsider', { state: 'commented', body: 'Passing by', comments: [] });
      const told = has('review lines') ? comments : [{ ...comments[0], line: null }];
      expect(await dibs.reviews(number)).toMatchObject([
        {
          author: stage.logins.member,
          authorCanWrite: true,
          state: 'changes_requested',
          commit: headCommit,
          body: 'Not yet',
          comments: told,
        },
        { author: stage.logins.outsider, authorCanWrite: false, state: 'commented', comments: [] },
      ]);
      const approval = await stage.review(number, 'member', { state: 'approved', body: '', comments: [] });
      expect((await dibs.reviews(number)).at(-1)).toMatchObject({ id: approval, state: 'approved' });
      await stage.dismiss(number, approval);
      expect((await dibs.reviews(number)).at(-1)).toMatchObject({ id: approval, state: 'dismissed' });
    });

    testWith(['marking ready'], 'merges the expected head, once', async () => {
      const pull = await proposeReady();
      await dibs.markReady(pull.number);
      expect(await dibs.pull(pull.number)).toMatchObject({ draft: false, title: 'Keep the cart' });
      const { mergeCommit } = await merge(pull);
      expect(mergeCommit).toMatch(/^[0-9a-f]{40}$/);
      const merged = { state: 'merged', mergeCommit, mergedBy: stage.logins.dibs, headCommit: pull.headCommit };
      expect(await dibs.findPull(pull.headBranch)).toMatchObject(merged);
      await expect(merge(pull)).rejects.toMatchObject({ kind: 'not-mergeable', obstacle: 'refused' });
    });

    testWith(['marking ready', 'following pushes'], 'does not merge a head that has moved', async () => {
      const pull = await proposeReady();
      const moved = await stage.push(pull.headBranch);
      // Until the forge has noticed the push, it may only ask for patience.
      const fault = await eventually(async () => {
        const outcome = await merge(pull).catch((error) => error);
        expect(outcome.obstacle).not.toBe('later');
        return outcome;
      });
      expect(fault).toMatchObject({ kind: 'head-moved' });
      await eventually(async () =>
        expect(await dibs.pull(pull.number)).toMatchObject({ state: 'open', headCommit: moved }),
      );
    });

    testWith(['marking ready', 'conflicts'], 'tells a conflict', async () => {
      const pull = await proposeReady();
      await stage.makeConflict!(pull);
      const obstacle = has('conflicts as an obstacle') ? 'conflicts' : 'later';
      await eventually(async () => expect((await dibs.pull(pull.number)).mergeability).toBe('conflicts'));
      await eventually(() => expect(merge(pull)).rejects.toMatchObject({ kind: 'not-mergeable', obstacle }));
    });

    testWith(['marking ready', 'branch rules'], 'a protected branch takes a merge only by its rules', async () => {
      const base = 'release/1';
      await stage.push(base);
      expect(await dibs.branchRules(base)).toEqual({ requiredChecks: [], requiredApprovals: 0 });
      await stage.protect!(base);
      expect(await dibs.branchRules(base)).toEqual({ requiredChecks: ['tests'], requiredApprovals: 1 });
      const pull = await proposeReady(base);
      await expect(merge(pull)).rejects.toMatchObject({ kind: 'not-mergeable', obstacle: 'refused' });
      await stage.setCheck(pull.headCommit, { name: 'tests', state: 'passed', summary: '' });
      await expect(merge(pull)).rejects.toMatchObject({
        kind: 'not-mergeable',
        message: expect.stringMatching(/approv/),
      });
      await stage.review(pull.number, 'member', { state: 'approved', body: '', comments: [] });
      await dibs.merge(pull.number, {
        headCommit: pull.headCommit,
        method: 'squash',
        title: 'Keep it',
        message: 'Why',
      });
      expect((await dibs.pull(pull.number)).state).toBe('merged');
    });
  });
}
