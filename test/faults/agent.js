// On the global timer, so that the simulation's clock drives it.
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A session that calls the gateways, and notes in `run.history` what it saw. */
export class Agent {
  calls = 0;

  /** `run` has the history, the flags `isOver` and `isAborted`, and `send`, which resolves to a body or to nothing. */
  constructor(run, number, random) {
    Object.assign(this, { run, number, random, at: number % 3 });
  }

  /**
   * Repeats a call, on one gateway after another, until it has an answer. Its mark is in its text and nowhere else.
   * `mustSee` is the call that filed an issue which this one reads.
   */
  async call(operation, argsWith, mustSee) {
    const mark = `a${this.number}n${++this.calls}x`;
    const call = {
      agent: this.number,
      mark,
      operation,
      args: argsWith(mark),
      mustSee: mustSee?.result.issue.identifier,
      filedBy: mustSee?.mark,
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
    const results = answers.filter((one) => !one.error).map((body) => this.summaryOf(body));
    // An empty pull stores nothing, so its twin may be luckier.
    const lucky = results.filter(({ issue, landingToken }) => issue ?? landingToken);
    const [result, twinResult] = [lucky[0] ?? results[0], lucky[1]];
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

  /** What the history keeps of an answer. */
  summaryOf({ issue, issues, claimToken, claimExpiresAt, rules, feedback }) {
    const brief = ({ identifier, revision, status }) => ({ identifier, revision, status });
    const answers = feedback?.filter(({ kind }) => kind === 'answer').map(({ text }) => text);
    return {
      issue: issue && brief(issue),
      issues: issues?.map(brief),
      claimToken,
      claimExpiresAt,
      needsReview: rules?.includes('with status "review"') || undefined,
      answers: answers?.length ? answers : undefined,
    };
  }
}
