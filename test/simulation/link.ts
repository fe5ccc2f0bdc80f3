import { type EventStore, OutcomeUnknown, StoreUnavailable } from '#store/port';
import { sleep } from '../faults/agent.js';

const forever = new Promise<never>(() => {});

/** One gateway's way to the shared store: slow, lossy, and silent for good once the gateway has crashed. */
export class Link implements EventStore {
  readonly exclusive = false;
  readonly maxAppendBytes = 16_000;
  isDead = false;
  frozenUntil = 0;
  cutUntil = 0;

  constructor(private readonly world) {}

  async append(log, events, follows) {
    const { world } = this;
    const land = () => world.commit(log, events, follows);
    const fate = world.isCalm ? 1 : world.random();
    if (fate > 0.12) return this.call(land);

    world.seen.lostAnswers++;
    await this.call(async () => {
      if (fate < 0.06) await land().catch(() => {});
      // The request is still on its way when its sender gives up.
      else if (fate < 0.09) setTimeout(() => land().catch(() => {}), world.random() * 200);
    });
    throw new OutcomeUnknown('The answer was lost');
  }

  head = (log) => this.call(() => this.world.store.head(log));
  headWithHash = (log) => this.call(() => this.world.store.headWithHash(log));
  heads = (logs) => this.call(() => this.world.store.heads(logs));
  read = (log, after, limit) =>
    this.call(() => this.world.store.read(log, after, this.world.random() < 0.1 ? 2 : limit));
  readAt = (log, positions) => this.call(() => this.world.store.readAt(log, positions));
  readStream = (log, stream, after, limit) => this.call(() => this.world.store.readStream(log, stream, after, limit));
  logs = () => this.call(() => this.world.store.logs());
  pulse = () => this.call(() => this.world.store.pulse());
  checkWritable = () => this.call(() => this.world.store.checkWritable());
  close = async () => {};

  watch(listener) {
    this.world.store.watch((log) => this.world.random() < 0.5 && this.travel().then(() => listener(log)));
  }

  async travel() {
    await sleep(1 + this.world.random() ** 3 * 30);
    while (Date.now() < this.frozenUntil) await sleep(this.frozenUntil - Date.now());
    if (this.isDead) await forever;
  }

  private async call(run) {
    await this.travel();
    if (Date.now() < Math.max(this.cutUntil, this.world.downUntil)) throw new StoreUnavailable('The store is down');
    try {
      return await run();
    } finally {
      await this.travel();
    }
  }
}
