import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { readChanges } from './changes.js';
import { giteaPager } from './gitea/pager.js';
import { githubPager } from './github/pager.js';
import { Api } from './http/api.js';
import type { ForgeComment, ForgeIssue, ForgeKind } from './port.js';

interface Row {
  id: number;
  issue: number;
  text: string;
  at: number;
}

/** The two lists of a forge with pages of three, sorted and counted as that forge does it. */
class Lists {
  now = 1_700_000_000;
  issues: Row[] = [];
  comments: Row[] = [];
  beforeRequest = () => {};
  private lastId = 0;

  constructor(private readonly kind: ForgeKind) {}

  changes(cursor: string | null) {
    const api = new Api('https://forge.example', {
      send: async ({ url }) => ({ ...this.answer(new URL(url)), status: 200, secret: 'token' }),
      pageQuery: (page) => ({ page }),
    });
    const pager = <T extends ForgeIssue | ForgeComment>(path: string) => {
      const list = { path, query: {}, shape: z.any().transform((item: T) => ({ item, ofPull: false })) };
      return this.kind === 'github'
        ? githubPager(api, list)
        : giteaPager(api, { ...list, newestFirst: path === '/issues' });
    };
    return readChanges({ issues: pager<ForgeIssue>('/issues'), comments: pager<ForgeComment>('/comments') }, cursor);
  }

  act([action, pick]: Act) {
    const issue = this.issues[pick % this.issues.length];
    const comment = this.comments[pick % this.comments.length];
    const id = ++this.lastId;
    const written = { text: `Text ${id}`, at: this.now };
    if (action === 'file') this.issues.push({ id, issue: id, ...written });
    if (action === 'comment' && issue) this.comments.push({ id, issue: issue.id, ...written });
    if (action === 'edit' && issue) Object.assign(issue, written);
    if (action === 'edit comment' && comment) Object.assign(comment, written);
    if (action === 'delete comment') this.comments = this.comments.filter((each) => each !== comment);
    if (action === 'delete') {
      this.issues = this.issues.filter((each) => each !== issue);
      this.comments = this.comments.filter((each) => each.issue !== issue?.id);
    }
    if (action === 'wait') this.now += pick % 5 === 0 ? 100 : 1;
  }

  private answer({ pathname, searchParams }: URL) {
    this.beforeRequest();
    const bound = (name: string) => Date.parse(searchParams.get(name) ?? '') / 1000;
    const ofIssues = pathname.endsWith('/issues');
    const rows = (ofIssues ? this.issues : this.comments).filter(
      ({ at }) => !(at < bound('since') || at > bound('before')),
    );
    if (this.kind === 'github') rows.sort((a, b) => a.at - b.at);
    else if (ofIssues) rows.reverse();
    const end = Number(searchParams.get('page')) * 3;
    const data = rows
      .slice(end - 3, end)
      .map(({ id, issue, text, at }) => ({ id, issue, body: text, updatedAt: new Date(at * 1000).toISOString() }));
    const link = end < rows.length ? '<next>; rel="next"' : '';
    const count = this.kind === 'gitea' ? { 'x-total-count': String(rows.length) } : { link };
    return { data, headers: { date: new Date(this.now * 1000).toUTCString(), ...count } };
  }
}

const actions = [
  'file',
  'file',
  'comment',
  'comment',
  'edit',
  'edit comment',
  'delete',
  'delete comment',
  'wait',
] as const;
type Act = [(typeof actions)[number], number];
const acts = (maxLength: number) =>
  fc.array(fc.tuple(fc.constantFrom(...actions), fc.nat(999)), { maxLength, size: 'max' });

describe.each(['github', 'gitea'] as const)('%s', (kind) => {
  test('no change is missed, and no comment is ahead of its issue, whatever happens between two requests', async () => {
    const property = fc.asyncProperty(
      acts(150),
      fc.array(acts(4), { maxLength: 30, size: 'max' }),
      async (history, meanwhile) => {
        const lists = new Lists(kind);
        history.forEach((act) => lists.act(act));
        const pending = [...meanwhile];
        lists.beforeRequest = () => pending.shift()?.forEach((act) => lists.act(act));
        const told = new Map<number, string>();
        let cursor: string | null = null;
        for (let calls = 0, done = false; !done; calls++) {
          expect(calls).toBeLessThan(200);
          const wasQuiet = pending.length === 0;
          if (wasQuiet) lists.now++;
          const changes = await lists.changes(cursor);
          for (const { id, body } of [...changes.issues, ...changes.comments]) told.set(id, body);
          const orphans = changes.comments.filter(
            ({ issue }) => !told.has(issue) && lists.issues.some(({ id }) => id === issue),
          );
          expect(orphans).toEqual([]);
          cursor = changes.cursor;
          done = wasQuiet && !changes.more;
        }
        expect([...lists.issues, ...lists.comments].filter(({ id, text }) => told.get(id) !== text)).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 17, numRuns: Number(process.env.CHANGES_RUNS ?? 40), endOnFailure: true });
  });

  test('tells a write that shows late, and then nothing more', async () => {
    const lists = new Lists(kind);
    const first = await lists.changes(null);
    lists.issues.push({ id: 1, issue: 1, text: 'Slow', at: lists.now - 30 });
    const second = await lists.changes(first.cursor);
    expect(second.issues).toMatchObject([{ id: 1 }]);
    expect((await lists.changes(second.cursor)).issues).toEqual([]);
  });

  test.each(['', '{"issues":', '17', '{"issues":{"since":"x"}}'])(
    'starts over from the damaged cursor %j',
    async (cursor) => {
      const lists = new Lists(kind);
      lists.act(['file', 0]);
      lists.now += 1000;
      expect((await lists.changes(cursor)).issues).toHaveLength(1);
    },
  );
});
