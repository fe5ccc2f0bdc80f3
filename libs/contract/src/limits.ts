const KiB = 1024;

export const limits = {
  /** An issue's title. */
  titleCharacters: 500,
  /** An issue's body. */
  bodyBytes: 256 * KiB,
  /** Notes, comments, messages and handoffs. */
  noteBytes: 64 * KiB,
  /** One request. */
  requestBytes: KiB * KiB,
  /** Objects and lists in one request. A valid one that fills `requestBytes` has fewer. */
  requestContainers: 100_000,
  /** Different names of fields in one request. All operations together have fewer. */
  requestFieldNames: 1000,
  /** Labels of one issue. */
  labels: 100,
  /** One label. */
  labelCharacters: 200,
  /** Paths in one issue's `touches`. */
  touches: 500,
  /** One path. */
  pathCharacters: 1000,
  /** Changed files reported from one worktree. */
  changedFiles: 10_000,
  /** Paths of each issue that always have room in the index of overlaps. A long path counts as several. */
  indexedPathsPerIssue: 8,
  /** Further paths of all ready issues together, and as many in flight. An issue that finds no room counts as its folders. */
  indexedPathsShared: 50_000,
  /** Links of one issue, and blockers in one plan. */
  links: 10_000,
  /** Parents above an issue. */
  parentLevels: 64,
  /** Issues in one plan. */
  planSize: 100,
  /** The `ref` of an issue in a plan. */
  refBytes: 100,
  /** A file to import. */
  importBytes: 512 * KiB * KiB,
  /** Standing rules travel whole with every claim, so they must leave room for the grant. */
  rulesBytes: 8 * KiB,
  /** For each key on each gateway. `dibs serve --rate-limit` changes it. */
  requestsPerSecond: 1000,
  /** A tool's result, since some clients cut it at 20 KB. */
  resultBytes: 19_500,
  /** Pieces of feedback in one result. */
  feedbackShown: 12,
  /** Ancestors in one result. */
  ancestorsShown: 8,
  /** Children in one result. */
  childrenShown: 60,
  /** Memories in one result. */
  memoriesShown: 40,
  /** Issues claimed or finished in one batch. */
  waveSize: 25,
  /** How long one call waits. */
  waitSeconds: 50,
  /** Entries in one page of a list. */
  pageSize: 200,
} as const;
