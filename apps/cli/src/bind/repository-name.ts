import { basename } from 'node:path';
import { areUnrelated, type OtherRepositories, type OtherRepository } from '#agent/other-repositories';
import { quoted, Refusal } from '#contract/refusal';
import { type CallSource, isRepositoryName, repositoryNameLength, repositoryNameRule } from '#contract/repositories';
import type { Questions } from '../terminal/questions.js';

export interface Naming {
  source: CallSource;
  lines: string[];
  warnings: string[];
}

/** The name that the flag gives, or else the earlier one. An empty flag removes it. */
export function wantedName(flag: string | undefined, earlier: string | undefined): string | undefined {
  const name = (flag?.trim() ?? earlier) || undefined;
  if (name === undefined || isRepositoryName(name)) return name;
  throw new Refusal('INVALID', `--repository ${quoted(name)} is no repository's name; ${repositoryNameRule}.`);
}

/** Offers a name to a repository that needs one, and says what is still amiss. */
export async function nameRepository(
  own: CallSource,
  { others, isServerTooOld }: OtherRepositories,
  { root, ask }: { root: string; ask?: Questions },
): Promise<Naming> {
  if (isServerTooOld && own.repository !== undefined)
    return {
      source: own,
      lines: [],
      warnings: ['This server ignores --repository, and offers every issue here. Upgrade it.'],
    };
  const cause = own.repository === undefined ? whyItNeedsAName(own, others) : undefined;
  const suggestion = suggestedName(own, others, root);
  const isAccepted = cause && (await ask?.confirm(`${cause} Name this one ${suggestion}, to keep their issues apart?`));
  const source = { ...own, repository: isAccepted ? suggestion : own.repository };
  if (source.repository !== undefined) return { source, ...aboutName(source, others) };
  const warning =
    `${cause} Without names, an issue of one may be worked on and landed in the other. ` +
    `Run \`dibs bind --repository ${suggestion}\` here, and name the others likewise.`;
  return { source, lines: [], warnings: cause ? [warning] : [] };
}

function whyItNeedsAName(own: CallSource, others: OtherRepository[]): string | undefined {
  const other = others.find((one) => areUnrelated(own, one));
  if (other) return `This project also has an unrelated repository, ${inWords(other)}.`;
  const [named] = others.filter(({ repository }) => repository !== undefined);
  const names = new Set(others.flatMap(({ repository }) => repository ?? []));
  const isOnlyAClone = names.size === 1 && others.some((one) => one.repository && areRelated(own, one));
  return named && !isOnlyAClone ? `This project also has the repository ${inWords(named)}.` : undefined;
}

function aboutName(own: CallSource, others: OtherRepository[]): Omit<Naming, 'source'> {
  const name = own.repository!;
  const lines = [`This is its repository ${name}. Agents here take the issues of ${name}, and those of no repository.`];
  for (const other of others) {
    if (other.folder !== undefined && other.repository === undefined && areUnrelated(own, other))
      lines.push(`${other.folder} has no name yet, so its agents take these issues too. Name it in the same way.`);
  }
  const namesake = others.find((other) => other.repository === name && areUnrelated(own, other));
  const alike = others.find(
    ({ repository }) => repository !== name && repository?.toLowerCase() === name.toLowerCase(),
  );
  const warnings = [
    namesake && `An unrelated repository has that name too: ${inWords(namesake)}. Choose another with --repository.`,
    alike && `This project also has the repository ${alike.repository}. If this is it, spell --repository that way.`,
  ];
  return { lines, warnings: warnings.filter((warning) => warning !== undefined) };
}

/** The name of a clone, or else that of the folder. */
function suggestedName(own: CallSource, others: OtherRepository[], root: string): string {
  const clone = others.find((other) => other.repository !== undefined && areRelated(own, other));
  const words = basename(root).match(/[\w.]+/g) ?? ['repository'];
  return clone?.repository ?? words.join('-').slice(0, repositoryNameLength);
}

function areRelated(one: CallSource, other: CallSource): boolean {
  return one.rootCommit !== undefined && one.rootCommit === other.rootCommit;
}

function inWords({ repository, folder, rootCommit }: OtherRepository): string {
  const place = folder === undefined ? rootCommit && `whose first commit is ${rootCommit}` : `at ${folder}`;
  return [repository, place].filter(Boolean).join(' ');
}
