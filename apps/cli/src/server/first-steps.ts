import { keystorePath } from '#agent/home/keystore';
import { dibsCommand } from '../bind/launch.js';

export function firstSteps(url: string): string {
  return `
Dibs is ready, and its owner key is in ${keystorePath()}. Next, in your repository:

  ${dibsCommand('bind')}

That makes a project, offers to import your backlog, and wires your coding agents.
An agent elsewhere can use the MCP server ${url}/mcp, with a key from \`dibs key create\`.
`;
}
