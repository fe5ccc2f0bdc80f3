/** What the proxy needs of the installed `dibs` command. */
export interface Program {
  /** The shell command that runs `dibs` with these words on this machine. */
  command(...words: string[]): string;
  /** Starts the local server, unless it runs. */
  startServer(): Promise<unknown>;
  /** Tells the user, and not the model. */
  say(text: string): void;
}

export interface ProxyMode {
  /** Make each granted issue's worktree. */
  worktrees?: boolean;
  /** Commit it for the agent. */
  commit?: boolean;
}
