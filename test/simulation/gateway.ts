import 'reflect-metadata';
import { pino } from 'pino';
import { parseArguments } from '#contract/arguments';
import { Refusal } from '#contract/refusal';
import { Engine } from '#engine/engine';
import { Decisions } from '#gateway/calls/decisions';
import { ClaimsModule } from '#gateway/claims/claims.module';
import { LeaseExpired, LeaseExpiredHandler } from '#gateway/claims/commands';
import { Pulls } from '#gateway/claims/pulls';
import { DeliveryModule } from '#gateway/delivery/delivery.module';
import { IssuesModule } from '#gateway/issues/issues.module';
import { OutcomeUnknown, StoreUnavailable } from '#store/port';
import { Link } from './link.js';

const bindings = [...ClaimsModule.bindings, ...IssuesModule.bindings, ...DeliveryModule.bindings];
const options = { logger: pino({ level: 'silent' }) };
const isStoreFailure = (error) => error instanceof StoreUnavailable || error instanceof OutcomeUnknown;

/** The real engine and the real command handlers, without HTTP, on a wrong clock. */
export class Gateway {
  readonly link;
  readonly engine;
  isServing = false;

  constructor(
    private readonly world,
    public skewMs: number,
  ) {
    this.link = new Link(world);
    this.engine = new Engine(this.link, () => Date.now() + this.skewMs, world.snapshots);
    // It drops the project whenever it may.
    Object.assign(this.engine.projects.policy, { alwaysLoaded: 0, idleMs: 0, idleMsPerIssue: 0, dueSoonMs: 0 });
    this.engine.on('dropped', () => world.isCalm || world.seen.drops++);
    this.engine.on('conflict', () => world.seen.conflicts++).on('trouble', (error) => this.note(error));
  }

  /** Returns whether it started, which it cannot while the store is down. */
  async start() {
    await this.engine.load().then(
      () => (this.isServing = true),
      (error) => this.note(error),
    );
    if (!this.isServing) return false;
    this.engine.start((prefix) => new LeaseExpiredHandler(this.engine).execute(new LeaseExpired(prefix)));
    return true;
  }

  crash() {
    [this.link.isDead, this.isServing] = [true, false];
    // Only to end its timers: nothing that it does from here on reaches anyone.
    void this.engine.stop();
  }

  async handle(operation, args, context) {
    await this.link.travel();
    const binding = bindings.find((one) => one.operation === operation);
    const decisions = new Decisions(this.engine, undefined);
    const [needed] = Reflect.getMetadata('design:paramtypes', binding.handler);
    const handler = new binding.handler(needed === Pulls ? new Pulls(decisions, options) : decisions);
    const endUse = this.engine.projects.use('ACME');
    const body = await handler.execute(binding.messageOf(parseArguments(operation, args), context)).catch((error) => {
      if (error instanceof Refusal) return error.toBody();
      this.note(error);
    });
    endUse();
    await this.link.travel();
    return body;
  }

  private note(error) {
    if (!isStoreFailure(error) && !isStoreFailure(error.cause)) this.world.surprises.push(`surprise: ${error.stack}`);
  }
}
