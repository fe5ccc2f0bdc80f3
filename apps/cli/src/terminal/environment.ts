export const commandVariables = {
  DIBS_HOME: "the data folder (default: the system's per-user one, such as ~/.local/share/dibs)",
  DIBS_URL: "the server to use, in place of the repository's or the local one",
  DIBS_KEY: 'the key to use, in place of a stored one',
  DIBS_REPOSITORY: "the name of this repository, in place of the binding's",
  DIBS_SESSION: 'names the agent session of `next` and `claim` (default: one for each terminal)',
  DIBS_RESUME_ID: 'names the conversation of a `dibs mcp`, which gets its claims back when it resumes',
  DIBS_GRANT_WAIT_SECONDS: "how long an agent's claim waits for its worktree before it is answered (default: 40)",
  DIBS_SERVER_PORT: 'the port of a server started in the background (default: 7437, or a free one if that is taken)',
  DIBS_FORGE_TOKEN: 'the token for `dibs forge connect`',
  DIBS_DEBUG: 'if set, an error is printed with its stack',
};

export const gatewayVariables = {
  DIBS_STORE: 'as --store; use it for a URL with a password, since other users of a machine can read arguments',
  DIBS_READ_STORE: 'as --read-store',
  DIBS_SECRETS_KEY: 'encrypts the stored secrets; at least 32 characters (default: none)',
  DIBS_LOG_LEVEL: 'debug, info, warn, error or silent (default: info)',
};

export function environmentHelp(variables: Record<string, string>): string {
  const width = Math.max(...Object.keys(variables).map((name) => name.length));
  const lines = Object.entries(variables).map(([name, meaning]) => `  ${name.padEnd(width)}  ${meaning}`);
  return `\nEnvironment:\n${lines.join('\n')}`;
}
