import assert from 'node:assert/strict';
import { Refusal } from '#contract/refusal';
import { mirrorOf } from '#domain/mirror/events';
import { plain, statusMarker } from '#domain/mirror/texts';
import { digestOf } from '../mirror-round.js';
import { BothSides } from './both-sides.js';

class Killed extends Error {}

const outsidersDigest = digestOf('OUTSIDER');
const isClosed = ({ status }) => status === 'done' || status === 'canceled';

/** People edit both sides at random, while rounds are killed at random steps. Every text that they write is new. */
export class RandomEdits {
  sides: BothSides;
  kills = 0;
  private count = 0;
  private filed = 0;
  private readonly written = { here: new Set<string>(), there: new Set<string>() };
  /** Texts and labels that a person saw and replaced or removed. Only these may be gone. */
  private readonly replaced = new Set<string>();
  private readonly labels = new Set<string>();
  private readonly comments: string[] = [];
  /** What each side last did to an issue's state, since both were last in step. */
  private readonly closed = { here: new Map<string, boolean>(), there: new Map<number, boolean>() };

  /** `random(n)` gives a whole number below n. `run` stands in for the step, to plant a fault. */
  constructor(
    private readonly random: (below: number) => number,
    private readonly run?,
  ) {}

  async play(steps: number) {
    this.sides = await BothSides.connected({ publish: true }, { batchSize: 4 });
    for (let step = 1; step <= steps; step++) {
      const kind = this.random(10);
      await (kind < 4 ? this.editHere() : kind < 7 ? this.editThere() : this.killedRound());
      if (step % 30 === 0 || step === steps) await this.check();
    }
    assert.deepEqual(this.sides.breaches(), []);
  }

  private pick(items) {
    return items[this.random(Math.max(1, items.length))];
  }

  private word(into?: Set<string>) {
    const word = `w${++this.count}x`;
    into?.add(word);
    return word;
  }

  private async killedRound() {
    const { calls } = this.sides.world;
    let stepsLeft = this.random(120);
    let callsSeen = calls.length;
    this.sides.atEachStep = async () => {
      // The worst moment is just after a write, so that gets more than its share.
      const hasWritten = calls.length > callsSeen && /^(create|edit)/.test(calls.at(-1).method);
      callsSeen = calls.length;
      if (stepsLeft-- <= 0 || (hasWritten && this.random(3) === 0)) throw new Killed();
      if (this.random(25) === 0) await this.editHere();
    };
    try {
      await this.sides.sync(this.run);
    } catch (error) {
      if (!(error instanceof Killed)) throw error;
      this.kills++;
      if (this.random(8) === 0) await this.sides.restart();
      // As after a restore from an export.
      if (this.random(8) === 0) this.sides.cursor = undefined;
    }
    this.sides.atEachStep = async () => {};
  }

  private async editHere() {
    const { sides, written } = this;
    const issue = this.pick(sides.issues());
    const kind = issue && this.random(this.filed < 2 ? 3 : 40) > 0 ? this.random(6) : -1;
    if (kind === -1) {
      this.filed++;
      await sides.save(undefined, { title: this.word(written.here), body: this.word(written.here) });
    } else if (kind < 2) {
      const field = kind === 0 ? 'title' : 'body';
      this.replaced.add(issue[field]);
      await sides.save(issue.identifier, { [field]: this.word(written.here) });
    } else if (kind === 2) await sides.save(issue.identifier, { addLabels: [this.word(this.labels)] });
    else if (kind === 3 && issue.labels.length > 0) {
      const label = this.pick(issue.labels);
      this.replaced.add(label);
      await sides.save(issue.identifier, { removeLabels: [label] });
    } else if (kind === 4 && issue.number !== undefined) {
      this.closed.here.set(issue.identifier, !isClosed(issue));
      await sides.save(issue.identifier, { status: isClosed(issue) ? 'todo' : 'done', force: true });
    } else if (kind === 5) {
      await sides.call('claim_issue', { identifier: issue.identifier }, 'agent').catch((error) => {
        if (!(error instanceof Refusal)) throw error;
      });
    }
  }

  private async editThere() {
    const { sides, written } = this;
    const person = this.pick([sides.ana, sides.self]);
    const issue = this.pick(sides.world.allIssues());
    const ours = issue && sides.issues().find(({ number }) => number === issue.number);
    const marker = /\n*<!--.*-->/.exec(issue?.body ?? '')?.[0] ?? '';
    const kind = issue && this.random(this.filed < 2 ? 3 : 40) > 0 ? this.random(8) : -1;
    if (kind === -1) {
      this.filed++;
      await person.createIssue({ title: this.word(written.there), body: this.word(written.there) + marker });
    } else if (kind < 2) {
      const field = kind === 0 ? 'title' : 'body';
      this.replaced.add(plain(issue[field]));
      await person.editIssue(issue.number, { [field]: this.word(written.there) + (field === 'body' ? marker : '') });
    } else if (kind === 2) await person.editIssue(issue.number, { addLabels: [this.word(this.labels)] });
    else if (kind === 3 && issue.labels.length > 0) {
      const label = this.pick(issue.labels);
      // Undoing an unconfirmed write looks just as if it had never arrived, so it is made again.
      if (ours && mirrorOf(sides.project.node(ours.identifier).issue).sending?.addLabels?.includes(label)) return;
      this.replaced.add(label);
      await person.editIssue(issue.number, { removeLabels: [label] });
    } else if (kind === 4 && ours) {
      this.closed.there.set(issue.number, issue.state === 'open');
      await person.editIssue(issue.number, { state: issue.state === 'open' ? 'closed' : 'open' });
    } else if (kind === 5 || kind === 6) {
      const copied = kind === 6 ? (sides.commentsOn(issue.number)[0]?.body.match(/^<!--.*-->/)?.[0] ?? '') : '';
      this.comments.push(this.word());
      await person.createComment(issue.number, copied + this.comments.at(-1));
    } else if (kind === 7)
      await sides.eve.createComment(issue.number, `${statusMarker('ACME', issue.number, outsidersDigest)}\nOUTSIDER`);
  }

  private async check() {
    const { sides } = this;
    await sides.sync(this.run);
    assert.deepEqual(await sides.sync(this.run), {}, 'One round leaves work for the next, or a change echoes');
    const before = { position: sides.project.position, calls: sides.world.calls.length };
    assert.deepEqual(await sides.sync(this.run), {}, 'A change echoes');
    assert.equal(sides.project.position, before.position, 'An idle round records events');
    const calls = sides.world.calls.slice(before.calls).map(({ method }) => method);
    assert.deepEqual(calls, ['changes', 'openIssues'], `An idle round calls ${calls}`);

    const here = sides.issues();
    const there = sides.world.allIssues();
    assert.deepEqual([here.length, there.length], [this.filed, this.filed], 'An issue is lost or doubled');
    for (const ours of here)
      this.checkPair(
        ours,
        there.find(({ number }) => number === ours.number),
      );
    this.closed.here.clear();
    this.closed.there.clear();

    const standing = new Set(here.flatMap(({ title, body, labels }) => [title, body, ...labels]));
    const said = here.flatMap(({ comments }) => comments);
    const timesKept = (word) => said.filter((text) => text.endsWith(`:\n\n${word}`)).length;
    for (const word of standing) assert.ok(!this.replaced.has(word), `${word} has come back`);
    for (const word of [...this.written.there, ...this.labels])
      assert.ok(standing.has(word) || this.replaced.has(word), `${word} is lost`);
    for (const word of this.written.here) {
      assert.ok(standing.has(word) || this.replaced.has(word) || timesKept(word) > 0, `${word} is lost`);
      assert.ok(timesKept(word) <= 1, `${word} is kept twice`);
    }
    for (const word of this.comments)
      assert.equal(said.filter((text) => text === word).length, 1, `The comment ${word} is lost or doubled`);
    assert.ok(!said.some((text) => /OUTSIDER|\*\*Dibs/.test(text)), 'A comment came in that should not');
    assert.deepEqual([...sides.faults], []);
  }

  private checkPair(ours, theirs) {
    const { identifier, title, body, labels, status } = ours;
    assert.deepEqual(
      [title, body, [...labels].sort(), isClosed(ours)],
      [theirs.title, plain(theirs.body), [...theirs.labels].sort(), theirs.state === 'closed'],
      `${identifier} differs between the sides`,
    );
    const wanted = [this.closed.here.get(identifier), this.closed.there.get(theirs.number)].filter(
      (one) => one !== undefined,
    );
    if (wanted.length > 0)
      assert.ok(wanted.includes(isClosed(ours)), `A closing or reopening of ${identifier} is lost`);

    const own = this.sides.commentsOn(theirs.number).filter((comment) => comment.body.includes('**Dibs:**'));
    const words = { todo: 'is in the queue', doing: 'is being worked on', done: 'is done' }[status];
    assert.ok(own.length <= 1, `${identifier} has two status comments`);
    if (own.length > 0 || status === 'doing')
      assert.ok(own[0]?.body.includes(words), `The status of ${identifier} is stale`);
  }
}
