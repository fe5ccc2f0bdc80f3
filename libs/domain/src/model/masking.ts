const secretShapes = new RegExp(
  [
    String.raw`dibs_[\w-]{43}`,
    String.raw`\bclaim_[\w-]{24}(?![\w-])`,
    // A GitHub App's token may hold a JWT, with its dots.
    String.raw`\bghs_\d+_[\w-]+\.[\w-]+\.[\w-]+`,
    String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|npm_|sk-|xox[abprs]-|AIza)[\w-]{20,}`,
    String.raw`\bAKIA[A-Z0-9]{16}\b`,
    String.raw`(?<=\bBearer )[\w.~+/=-]{16,}`,
    String.raw`(?<=://[^\s/:@]{0,100}:)[^\s/@]{1,300}(?=@)`,
  ].join('|'),
  'g',
);

/** Hides Dibs's keys and tokens, those of some well-known services, passwords in URLs, and the `known` values. */
export function maskSecrets(text: string, known: readonly string[] = []): string {
  return known.reduce((rest, secret) => rest.replaceAll(secret, '[masked]'), text).replace(secretShapes, '[masked]');
}

/** Masks before it cuts, since half a secret has no shape. */
export function maskedTail(text: string, characters: number, known: readonly string[] = []): string {
  return maskSecrets(text, known)
    .slice(-characters)
    .replace(/^[\udc00-\udfff]/, '');
}
