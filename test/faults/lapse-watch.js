/** Tells whether leases still lapse: an issue that its holder walked away from is granted again. */
export class LapseWatch {
  /** When the latest of the claims that have lapsed was walked away from. */
  latestAt = -Infinity;
  abandonedAt = new Map();

  abandoned(identifier) {
    this.abandonedAt.set(identifier, performance.now());
  }

  granted(identifier) {
    this.latestAt = Math.max(this.latestAt, this.abandonedAt.get(identifier) ?? -Infinity);
    this.abandonedAt.delete(identifier);
  }

  /** After lost commits, an issue can be free again without a lapse. */
  forget() {
    this.abandonedAt.clear();
  }
}
