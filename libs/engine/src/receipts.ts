import type { Instant } from '#domain/model/time';

const receiptLifeMs = 60 * 60 * 1000;

export interface ReceiptPlace {
  key: string;
  position: number;
  at: Instant;
}

/** Where in the log the answers of the last hour's idempotent writes are. Its times are a log's steady ones. */
export class Receipts {
  /** Oldest first. */
  private readonly byKey = new Map<string, ReceiptPlace>();
  private nextSweepAt: Instant = 0;

  get size(): number {
    return this.byKey.size;
  }

  all(): ReceiptPlace[] {
    return [...this.byKey.values()];
  }

  positionOf(key: string, now: Instant): number | undefined {
    const receipt = this.byKey.get(key);
    return receipt && now - receipt.at <= receiptLifeMs ? receipt.position : undefined;
  }

  add(key: string, position: number, at: Instant): void {
    this.byKey.delete(key);
    this.byKey.set(key, { key, position, at });
    if (at < this.nextSweepAt) return;
    this.nextSweepAt = at + receiptLifeMs / 60;
    for (const [oldKey, receipt] of this.byKey) {
      if (at - receipt.at <= receiptLifeMs) break;
      this.byKey.delete(oldKey);
    }
  }
}
