import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

/** A client of the MCP server that `server` starts. Its `call` resolves to the result's text. */
export async function stdioAgent(server) {
  const client = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({ ...server, stderr: 'ignore' });
  await client.connect(transport);
  const call = async (name, args) => {
    const { isError, content } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(`${name} failed: ${content[0].text}`);
    return content[0].text;
  };
  return { call, pid: transport.pid, close: () => client.close() };
}
