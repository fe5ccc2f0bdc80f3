/** The request headers that Dibs reads. Values of the descriptive ones are percent-encoded. */
export const headers = {
  project: 'dibs-project',
  repository: 'dibs-repository',
  rootCommit: 'dibs-root-commit',
  session: 'dibs-session',
  mcpSession: 'mcp-session-id',
  idempotencyKey: 'idempotency-key',
  runtime: 'dibs-runtime',
  machine: 'dibs-machine',
  resumeId: 'dibs-resume-id',
  pushed: 'dibs-pushed',
  staffing: 'dibs-staffing',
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
