export const isWild = (name: string): boolean => name.includes('*') || name.includes('?');

export const piecesOf = (names: string[]): string[] => names.flatMap((name) => name.split(/[*?]+/)).filter(Boolean);

const surrogate = /[\ud800-\udfff]/;
const charactersOf = (name: string): Sequence => (surrogate.test(name) ? [...name] : name);
const charactersMayMatch = (a: string, b: string): boolean => a === b || a === '?' || b === '?';

type Sequence = string | string[];
type Match = (a: string, b: string) => boolean;

/** Whether some name fits both. */
export function namesMayMatch(a: string, b: string): boolean {
  if (!isWild(a) && !isWild(b)) return a === b;
  return haveCommonMatch(charactersOf(a), charactersOf(b), '*', charactersMayMatch);
}

/** Whether the name, taken as plain text, fits the glob. */
export function nameFits(glob: string, name: string): boolean {
  return fits(glob, name, '*', (wanted, character) => wanted === character || wanted === '?');
}

/** Whether one sequence fits both, where `star` stands for any run of items. */
export function haveCommonMatch(a: Sequence, b: Sequence, star: string, match: Match): boolean {
  if (!b.includes(star)) return fits(a, b, star, match);
  if (!a.includes(star)) return fits(b, a, star, match);
  // Each one's stars can take in the middle of the other, so only the ends can disagree.
  for (let i = 0; a[i] !== star && b[i] !== star; i++) if (!match(a[i]!, b[i]!)) return false;
  for (let i = -1; a.at(i) !== star && b.at(i) !== star; i--) if (!match(a.at(i)!, b.at(i)!)) return false;
  return true;
}

/** Only the latest star is ever tried again, so it takes at most the product of the two lengths. */
export function fits<Part>(
  glob: ArrayLike<Part>,
  items: ArrayLike<string>,
  star: Part,
  match: (part: Part, item: string) => boolean,
): boolean {
  let next = 0;
  let afterStar = -1;
  let starEnd = 0;
  for (let index = 0; index < items.length;) {
    if (glob[next] === star) {
      afterStar = ++next;
      starEnd = index;
      if (next === glob.length) return true;
    } else if (next < glob.length && match(glob[next]!, items[index]!)) {
      next++;
      index++;
    } else if (afterStar >= 0) {
      next = afterStar;
      index = ++starEnd;
    } else return false;
  }
  while (glob[next] === star) next++;
  return next === glob.length;
}
