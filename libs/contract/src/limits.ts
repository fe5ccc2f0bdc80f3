const KiB = 1024;

export const limits = {
  titleCharacters: 500,
  bodyBytes: 256 * KiB,
  /** Notes, comments, messages and handoffs. */
  noteBytes: 64 * KiB,
  requestBytes: KiB * KiB,
  /** Objects and lists in one request. A valid one that fills `requestBytes` has fewer. */
  requestContainers: 100_000,
  labels: 100,
  labelCharacters: 200,
  touches: 500,
  pathCharacters: 1000,
  changedFiles: 10_000,
  links: 10_000,
  parentLevels: 64,
  planSize: 100,
  refBytes: 100,
  importBytes: 512 * KiB * KiB,
  /** Standing rules travel whole with every claim, so they must leave room for the grant. */
  rulesBytes: 8 * KiB,
  requestsPerSecond: 1000,
  /** Some clients cut tool results at 20 KB. */
  resultBytes: 19_500,
  feedbackShown: 12,
  ancestorsShown: 8,
  childrenShown: 60,
  memoriesShown: 40,
  waveSize: 25,
  waitSeconds: 50,
  pageSize: 200,
} as const;
