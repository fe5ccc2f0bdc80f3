import { TestQueue } from './test-queue.js';

/** A project that lands its work, with an author and a lander. */
export class LandingQueue extends TestQueue {
  author = this.agent('author');
  lander = this.caller('owner', 'runner', 'lander');

  constructor(settings = {}, members = ['owner']) {
    super({ delivery: 'land', duplicateCheck: false, ...settings }, members);
  }

  /** Files an issue and finishes it. Returns it as a batch names it. */
  handOver(commit, fields = {}) {
    return this.finish(this.file(fields), commit);
  }

  finish(identifier, commit, status = 'done') {
    this.author.save(identifier, { claimToken: this.author.claim(identifier), status, commit });
    return { identifier, commit };
  }

  startLanding(lander = this.lander) {
    return `token-${lander.call('start_landing').tokenAt}`;
  }

  waiting() {
    return this.lander.call('list_landings').landings;
  }
}
