import { Injectable } from '@nestjs/common';
import { Engine } from '#engine/engine';
import { SqlViews } from '#views/sql-views';
import { GatewayOptions } from '../options.js';

/** Anyone may ask, and a check costs the store a trial write. */
const verdictLifeMs = 250;

/** Whether this gateway can take writes and answer lists. */
@Injectable()
export class Readiness {
  private verdict: Promise<boolean> | undefined;
  private lastCause: string | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly views: SqlViews,
    private readonly options: GatewayOptions,
  ) {}

  async isReady(): Promise<boolean> {
    if (!(await this.engine.isReady())) return false;
    return (this.verdict ??= this.check().finally(() =>
      setTimeout(() => (this.verdict = undefined), verdictLifeMs).unref(),
    ));
  }

  private async check(): Promise<boolean> {
    try {
      await this.engine.store.checkWritable();
      await this.views.check();
      this.lastCause = undefined;
      return true;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.lastCause) this.options.logger.error({ err: error }, 'not ready');
      this.lastCause = message;
      return false;
    }
  }
}
