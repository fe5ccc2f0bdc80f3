import { hash } from 'node:crypto';
import { Agent, sleep } from './agent.js';

/** Questions come in bursts, so that a channel of them has the quiet that ends a batch. */
const isTimeForQuestions = () => performance.now() % 4000 < 1000;

/** Files and claims issues. Then it finishes them, hands them over, asks about them, releases them or walks away. */
export class Worker extends Agent {
  /** Grants that it walked away from. */
  abandoned = [];

  async work() {
    while (!this.run.isOver) {
      if (this.run.plan.isShort) await sleep(this.random() * 300);
      if (this.random() < 0.8) await this.file();
      const held = await this.pull();
      if (held) await this.workOn(held);
      // Sometimes that is within its lease, and sometimes long after.
      if (this.abandoned.length > 0 && this.random() < 0.2)
        await this.call('checkpoint', (note) => ({ ...this.abandoned.shift(), note }));
    }
  }

  async file() {
    const filing = await this.call('save_issue', (title) => ({ title, noDependency: 'stands alone' }));
    if (!filing.result || this.random() > 0.1) return;
    this.moveOn();
    if (this.random() < 0.7)
      await this.call('get_issue', () => ({ identifier: filing.result.issue.identifier }), filing);
    else await this.call('list_issues', () => ({ query: filing.mark }), filing);
  }

  async pull() {
    const { result: grant } = await this.call('next_issue', () => ({ allLanes: true }));
    if (!grant?.issue) return undefined;
    this.run.lapses.granted(grant.issue.identifier);
    return { identifier: grant.issue.identifier, claimToken: grant.claimToken };
  }

  async workOn(held) {
    const { result: isHeld } = await this.call('checkpoint', (note) => ({ ...held, note }));
    if (this.random() < 0.3) await this.comment(held.identifier);
    const ending = this.random();
    if (isHeld && this.random() < this.run.plan.abandons) this.abandon(held);
    else if (ending < 0.08) await this.call('release_issue', (note) => ({ ...held, note }));
    else if (ending < 0.12 && isTimeForQuestions()) await this.ask(held);
    else if (ending < 0.27) await this.finish(held, (mark) => ({ commit: hash('sha1', mark) }));
    else await this.finish(held, () => ({ noChange: true }));
  }

  abandon(held) {
    this.abandoned.push(held);
    this.run.lapses.abandoned(held.identifier);
  }

  comment(identifier) {
    return this.call('save_comment', (body) => ({ identifier, body }));
  }

  ask(held) {
    return this.call('ask_person', (question) => ({ ...held, question }));
  }

  finish(held, workWith) {
    return this.call('save_issue', (note) => ({ ...held, status: 'done', note, ...workWith(note) }));
  }

  /** Goes on until one question is accepted. */
  async askOnce() {
    for (;;) {
      await this.file();
      const held = await this.pull();
      if (held && (await this.ask(held)).result) return;
    }
  }
}
