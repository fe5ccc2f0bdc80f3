import type { Issue } from './issue.js';
import { remembering } from './remembering.js';

const maxSlugLength = 48;

/** Only ASCII letters, digits and dashes follow the slash, so it is a valid git ref and safe in a shell. */
export function branchOf(issue: Pick<Issue, 'identifier' | 'title' | 'branch'>): string {
  return issue.branch ?? `${issue.identifier.toLowerCase()}/${slugOf(issue.title)}`;
}

const slugOf = remembering((title: string): string => {
  const plain = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, '')
    .replaceAll('ß', 'ss');
  const slug = (plain.match(/[a-z0-9]+/g) ?? ['issue']).join('-');
  if (slug.length <= maxSlugLength) return slug;
  const lastWholeWordEnd = slug.lastIndexOf('-', maxSlugLength);
  return slug.slice(0, lastWholeWordEnd > 0 ? lastWholeWordEnd : maxSlugLength);
});
