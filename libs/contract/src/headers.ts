/** The request headers that Dibs reads. Values of the descriptive ones are percent-encoded. */
export const headers = {
  project: 'dibs-project',
  repository: 'dibs-repository',
  /** The hash of the first commit of the caller's repository. */
  rootCommit: 'dibs-root-commit',
  session: 'dibs-session',
  mcpSession: 'mcp-session-id',
  idempotencyKey: 'idempotency-key',
  runtime: 'dibs-runtime',
  machine: 'dibs-machine',
  /** The agent's own id for its conversation, for the command that reopens it. */
  resumeId: 'dibs-resume-id',
  /** `true` if the call's `commit` can be fetched from the remote. */
  pushed: 'dibs-pushed',
  /** A runner's workers under an org chart, as JSON: `{"workers":["coder"],"hasDefault":true}`, or `"no-org"`. */
  staffing: 'dibs-staffing',
  /** Bytes to leave free in a result for each grant, for a proxy that adds to it. */
  grantRoom: 'dibs-grant-room',
} as const;

/** What a caller says about itself. It describes, and identifies nobody. */
export interface AgentInfo {
  runtime?: string;
  machine?: string;
  resumeId?: string;
  /** Whether the call's `commit` can be fetched from the remote. */
  pushed?: boolean;
}
