import { seededRandom } from '../../support/seeded-random.js';

export class Dice {
  constructor(seed) {
    this.random = seededRandom(seed);
  }

  chance(share) {
    return this.random() < share;
  }

  /** A whole number from 1 to `highest`. */
  upTo(highest) {
    return 1 + Math.floor(this.random() * highest);
  }

  pick(items) {
    return items[this.upTo(items.length) - 1];
  }
}
