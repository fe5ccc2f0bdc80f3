const stopWords = new Set(
  (
    'a an and are as at be been but by can cannot do does doesn don for from has have if in into is isn it its let ' +
    'make no not of on or s should so t than that the their then there this to too up use using via was we when ' +
    'where which while will with without add allow support implement fix create update'
  ).split(' '),
);

const unspacedScript = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;

/** The distinct words of a title that carry its meaning, with English endings removed. */
export function wordsOf(title: string): string[] {
  const plain = title
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const all = (plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((word) =>
    unspacedScript.test(word) ? pairsOf(word) : word,
  );
  const telling = all.filter((word) => !stopWords.has(word));
  return [...new Set((telling.length > 0 ? telling : all).map(stem))];
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length < 2 ? [run] : characters.slice(1).map((character, index) => characters[index] + character);
}

function stem(word: string): string {
  if (word.length < 4) return word;
  const singular = word.replace(/ie[sd]$/, 'y').replace(/([^su])s$/, '$1');
  const root = singular.replace(/^(.{3,}?)(ation|ure|ment|ing|ion|ed|ly|er|e)$/, '$1');
  return root.replace(/^(.{3,})at$/, '$1').replace(/([a-z])\1$/, '$1');
}
