// On the global timer, so that the simulation's clock drives it.
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An agent session that files, claims and finishes work, and notes in `run.history` what it saw. */
export class Agent {
  calls = 0;
  /** Grants that it walked away from. */
  abandoned = [];

  /** `run` has the history, the flags `isOver` and `isAborted`, and `send`, which resolves to a body or to nothing. */
  constructor(run, number, random) {
    Object.assign(this, { run, number, random, at: number % 3 });
  }

  async work() {
    while (!this.run.isOver) {
      if (this.random() < 0.85) await this.file();
      const { result: grant } = await this.call('next_issue', () => ({ allLanes: true }));
      if (grant?.issue) await this.workOn({ identifier: grant.issue.identifier, claimToken: grant.claimToken });
      // Sometimes that is within its lease, and sometimes long after.
      if (this.abandoned.length > 0 && this.random() < 0.2)
        await this.call('checkpoint', (note) => ({ ...this.abandoned.shift(), note }));
    }
  }

  async file() {
    const { mark, result } = await this.call('save_issue', (title) => ({ title, noDependency: 'stands alone' }));
    if (!result || this.random() > 0.1) return;
    const { identifier } = result.issue;
    this.moveOn();
    if (this.random() < 0.7) await this.call('get_issue', () => ({ identifier }), identifier);
    else await this.call('list_issues', () => ({ query: mark }), identifier);
  }

  async workOn(held) {
    await this.call('checkpoint', (note) => ({ ...held, note }));
    if (this.random() < 0.3) await this.call('save_comment', (body) => ({ identifier: held.identifier, body }));
    const ending = this.random();
    if (ending < 0.04) this.abandoned.push(held);
    else if (ending < 0.12) await this.call('release_issue', (note) => ({ ...held, note }));
    else await this.call('save_issue', (note) => ({ ...held, status: 'done', note }));
  }

  /** Repeats a call, on one gateway after another, until it has an answer. Its mark is in its text and nowhere else. */
  async call(operation, argsWith, mustSee) {
    const mark = `a${this.number}n${++this.calls}x`;
    const call = {
      agent: this.number,
      mark,
      operation,
      args: argsWith(mark),
      mustSee,
      sentAt: performance.now(),
      failures: 0,
    };
    // A third of the agents stay with a gateway until it fails them, so that a frozen one never has them all.
    if (this.number % 9 >= 3) this.at = Math.floor(this.random() * 3);
    const twin = !mustSee && this.random() < 0.03 ? this.send(call, (this.at + 1) % 3) : undefined;
    let answer;
    while (!(answer = await this.send(call, this.at))) {
      if (this.run.isAborted) throw new Error(`${operation} got no answer in ${call.failures} tries`);
      this.moveOn();
      await sleep(20 + this.random() * 100);
    }
    const answers = [answer, await twin].filter(Boolean);
    const results = answers.filter((one) => !one.error).map(summaryOf);
    // An empty pull stores nothing, so its twin may be luckier.
    const [result, twinResult] =
      results.length > 1
        ? [results.find((one) => one.issue) ?? results[0], results.findLast((one) => one.issue)]
        : results;
    Object.assign(call, {
      answeredAt: performance.now(),
      result,
      twinResult,
      refusal: result ? undefined : answer.error.code,
    });
    this.run.history.push(call);
    return call;
  }

  /** Resolves to nothing if the outcome is not known. */
  async send(call, at) {
    const body = await this.run.send(call, at);
    if (body && !['UNAVAILABLE', 'OVERLOADED'].includes(body.error?.code)) return body;
    call.failures++;
    return undefined;
  }

  moveOn() {
    this.at = (this.at + 1) % 3;
  }
}

function summaryOf({ issue, issues, claimToken, claimExpiresAt, rules }) {
  const brief = ({ identifier, revision, status }) => ({ identifier, revision, status });
  const needsReview = rules?.includes('with status "review"');
  return { issue: issue && brief(issue), issues: issues?.map(brief), claimToken, claimExpiresAt, needsReview };
}
