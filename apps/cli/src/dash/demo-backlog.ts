import type { Input } from '#contract/operations';

export interface Story {
  title: string;
  /** The module that it adds. */
  file: string;
  code: string;
  /** A call of that module, and what its test expects. */
  example: [string, string];
  plan?: Partial<Input<'save_plan'>['issues'][number]>;
  /** Its first holder walks away, so that the lease lapses. */
  isAbandoned?: boolean;
  isReviewedByViewer?: boolean;
  /** A first version, and the note with which a reviewer sends it back. */
  draft?: { code: string; objection: string };
  /** What is asked first. The answer `other` gives the code `otherCode`, and any other answer the usual. */
  choice?: { question: string; usual: string; other: string; otherCode: string };
}

const exported = (signature: string, ...body: string[]): string =>
  `export function ${signature} {\n${body.map((line) => `  ${line}\n`).join('')}}\n`;

/** A made-up web shop. */
const stories: Record<string, Story> = {
  cart: {
    title: 'Keep the cart across devices',
    file: 'cart/merge.js',
    code: exported(
      'mergeCarts(saved, local)',
      'const merged = { ...saved };',
      'for (const [product, count] of Object.entries(local)) {',
      '  merged[product] = Math.max(count, merged[product] ?? 0);',
      '}',
      'return merged;',
    ),
    example: ['mergeCarts({ tea: 2 }, { tea: 1, mug: 1 })', '{ tea: 2, mug: 1 }'],
    plan: { parent: 'checkout', labels: ['api'] },
    isReviewedByViewer: true,
  },
  total: {
    title: 'Add tax to the total of an order',
    file: 'orders/total.js',
    code: exported('total(cents, tax)', 'return Math.round(cents.reduce((sum, line) => sum + line, 0) * (1 + tax));'),
    example: ['total([1000, 500], 0.2)', '1800'],
    plan: { parent: 'checkout', labels: ['payments'] },
    choice: {
      question: 'Should tax be rounded once, or on each line? The two can differ by a cent.',
      usual: 'Once, on the total',
      other: 'On each line',
      otherCode: exported(
        'total(cents, tax)',
        'return cents.reduce((sum, line) => sum + Math.round(line * (1 + tax)), 0);',
      ),
    },
  },
  cards: {
    title: 'Check card numbers before charging',
    file: 'payments/card.js',
    code: exported(
      'isCardNumber(text)',
      "const digits = [...text.replaceAll(' ', '')].reverse().map(Number);",
      'const weighed = digits.map((digit, place) => (place % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit));',
      'return weighed.reduce((sum, digit) => sum + digit, 0) % 10 === 0;',
    ),
    example: ["isCardNumber('4242 4242 4242 4242')", 'true'],
    plan: { parent: 'checkout', labels: ['payments'] },
  },
  hooks: {
    title: 'Retry failed webhooks with backoff',
    file: 'payments/retry.js',
    code: exported('waitSeconds(attempt)', 'return Math.min(2 ** attempt, 3600);'),
    example: ['waitSeconds(3)', '8'],
    plan: { parent: 'checkout', labels: ['payments'], blockedBy: ['cards'] },
    draft: {
      code: exported('waitSeconds(attempt)', 'return 2 ** attempt;'),
      objection: 'The wait grows without end. Cap it at an hour.',
    },
  },
  receipt: {
    title: 'Send a receipt by email',
    file: 'mail/receipt.js',
    code: exported('subject(order, cents)', 'return `Order ${order}: ${(cents / 100).toFixed(2)} paid`;'),
    example: ['subject(7, 1800)', "'Order 7: 18.00 paid'"],
    plan: { parent: 'checkout', labels: ['api'], blockedBy: ['cart', 'total'] },
  },
  refunds: {
    title: 'Let support refund an order',
    file: 'orders/refund.js',
    code: exported('refundable(paid, refunds)', 'return refunds.reduce((left, refund) => left - refund, paid);'),
    example: ['refundable(1800, [300])', '1500'],
    plan: { labels: ['payments'], blockedBy: ['cards'] },
  },
  login: {
    title: 'Fix the redirect loop after login',
    file: 'auth/redirect.js',
    code: exported('afterLogin(wanted)', "return wanted === '/login' ? '/' : wanted;"),
    example: ["afterLogin('/login')", "'/'"],
    plan: { priority: 'urgent', labels: ['bug'], touches: ['auth/'] },
  },
  resets: {
    title: 'Rate-limit password resets',
    file: 'auth/reset.js',
    code: exported('mayReset(earlier, now)', 'return earlier.filter((time) => now - time < 3600).length < 3;'),
    example: ['mayReset([10, 20, 30], 40)', 'false'],
    plan: { priority: 'high', labels: ['security'] },
  },
  index: {
    title: 'Index products for search',
    file: 'search/words.js',
    code: exported('wordsOf(name)', 'return [...new Set(name.toLowerCase().split(/\\W+/))];'),
    example: ["wordsOf('Green tea')", "['green', 'tea']"],
    plan: { priority: 'high', labels: ['search'] },
    isAbandoned: true,
  },
  facets: {
    title: 'Filter results by colour',
    file: 'search/colours.js',
    code: exported('inColour(products, wanted)', 'return products.filter(({ colour }) => colour === wanted);'),
    example: ["inColour([{ colour: 'red' }], 'blue')", '[]'],
    plan: { labels: ['search'], blockedBy: ['index'] },
  },
  stock: {
    title: 'Reserve stock while an order is open',
    file: 'stock/reserve.js',
    code: exported('available(stock, reserved)', 'return Math.max(0, stock - reserved);'),
    example: ['available(2, 3)', '0'],
    plan: { labels: ['api'] },
  },
  report: {
    title: 'Export monthly sales as CSV',
    file: 'reports/sales.js',
    code: exported('asCsv(months)', "return months.map(({ month, cents }) => `${month},${cents}`).join('\\n');"),
    example: ['asCsv([{ month: 1, cents: 90 }])', "'1,90'"],
    plan: { priority: 'low', labels: ['reports'], blockedBy: ['refunds'] },
  },
};

export const plan: Input<'save_plan'> = {
  noDependency: 'The project is new, so nothing can block its first plan.',
  issues: [
    { ref: 'checkout', title: 'Launch the new checkout', labels: ['epic'], priority: 'high' },
    ...Object.entries(stories).map(([ref, { title, file, example, plan }]) => ({
      ref,
      title,
      body: `A made-up issue for \`dibs demo\`.\n\n## Done when\n\n\`${example[0]}\` gives \`${example[1]}\`.`,
      touches: [file],
      ...plan,
    })),
  ],
};

/** By the identifiers that the plan's issues got. */
export function storiesOf(filed: { ref: string; identifier: string }[]): Map<string, Story | undefined> {
  return new Map(filed.map(({ ref, identifier }) => [identifier, stories[ref]]));
}

export function testOf({ file, example: [call, expected] }: Story): string {
  const name = call.slice(0, call.indexOf('('));
  const imports = `import assert from 'node:assert/strict';\nimport { ${name} } from '../${file}';\n`;
  return `${imports}\nassert.deepEqual(${call}, ${expected});\n`;
}
