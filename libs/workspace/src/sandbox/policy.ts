/** What this machine's settings add to a sandbox. A path is absolute, or relative to the worktree. */
export interface SandboxPolicy {
  /** Where Dibs keeps keys. No setting opens these. */
  secret: string[];
  hidden: string[];
  readable: string[];
  writable: string[];
  /** The names of variables that pass, though they would be withheld. */
  variables: string[];
  /** The coding agents that a command starts without naming them. */
  clients: string[];
}
