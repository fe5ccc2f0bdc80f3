import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Refusal } from '#contract/refusal';

/** Limits how often one caller may try something in ten minutes. Each gateway counts for itself. */
export class Attempts {
  private readonly counts: RateLimiterMemory;

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {
    this.counts = new RateLimiterMemory({ points: limit, duration: 10 * 60 });
  }

  async take(who: string): Promise<void> {
    await this.counts.consume(who).catch(async () => {
      // What is turned away here was never tried.
      await this.counts.reward(who);
      throw new Refusal(
        'OVERLOADED',
        `That is over the limit of ${this.limit} ${this.what} in ten minutes. Try again later.`,
      );
    });
  }

  /** Only a wrong guess counts. It is counted before it is made, so that many at once cannot slip past the limit. */
  async guess<Answer>(who: string, attempt: () => Promise<Answer>): Promise<Answer> {
    await this.take(who);
    const answer = await attempt();
    await this.counts.reward(who);
    return answer;
  }
}
