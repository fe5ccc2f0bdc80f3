import type { DibsClient } from '#contract/client';
import type { Repository } from '#workspace/repository/repository';
import type { ServerName } from '../home/keystore.js';

/** Where work happens: a project on a server, seen by one agent session from one folder. */
export interface RepositoryContext {
  client: DibsClient;
  server: ServerName;
  project: string;
  /** Absent outside a repository. */
  repository?: Repository;
  /** The user's setup command for new worktrees. */
  setup?: string;
  /** A proxy's watcher reports all worktrees, so a call need report only those that it is about. */
  isWatched?: true;
}
