/** Where a caller works. Calls carry it in the headers `Dibs-Repository` and `Dibs-Root-Commit`. */
export interface CallSource {
  /** The name that `dibs bind --repository` gave the repository. */
  repository?: string;
  /** The start of its first commit's hash. Clones and forks share it, so it tells apart repositories without names. */
  rootCommit?: string;
}

/** A repository that open issues belong to, or were filed from. */
export interface KnownRepository {
  name: string | null;
  rootCommit: string | null;
  openIssues: number;
}

export const rootCommitLength = 12;
export const repositoryNameLength = 64;
export const repositoryNameRule = `use up to ${repositoryNameLength} letters, digits and . _ - /, and start with no - or /`;

export function isRepositoryName(text: string): boolean {
  return text.length <= repositoryNameLength && /^[\w.][\w./-]*$/.test(text);
}

/** What names no repository may be in any. */
export function shareRepository(one: string | null = null, other: string | null = null): boolean {
  return one === null || other === null || one === other;
}
