import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { dibsMain } from '../../../support/dibs.js';

const installed = { command: process.execPath, args: [dibsMain, 'mcp'] };

/** A real MCP client with its own `dibs mcp`. */
export async function startAgent(
  developer,
  cwd,
  { modern = false, env = {}, flags = [], launch = installed, name } = {},
) {
  const info = { name: name ?? (modern ? 'modern-agent' : 'legacy-agent'), version: '1' };
  const client = modern
    ? new ModernClient(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } })
    : new Client(info);
  const transport = new (modern ? ModernTransport : StdioClientTransport)({
    ...launch,
    args: [...launch.args, ...flags],
    cwd,
    env: { ...developer.env, ...env },
  });
  await client.connect(transport);
  const { pid } = transport;
  const ended = new Promise((resolve) => (client.onclose = resolve));
  const kill = async () => {
    if (transport.pid) process.kill(pid, 'SIGKILL');
    await ended;
  };
  developer.farewells.push(kill);
  const send = (name, args = {}) => client.callTool({ name, arguments: args });
  return {
    client,
    pid,
    kill,
    send,
    async call(name, args) {
      const { structuredContent: result, isError } = await send(name, args);
      if (isError) throw new Error(`${name}: ${JSON.stringify(result)}`);
      return result;
    },
    refusal: async (name, args) => (await send(name, args)).structuredContent.error,
  };
}

const windowScript = `
  const { spawn, spawnSync } = require('node:child_process');
  const [main] = process.argv.slice(1);
  const proxy = spawn(process.execPath, [main, 'mcp'], { stdio: [3, 'inherit', 'inherit'] });
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, event, input } = JSON.parse(line);
    const { stdout, stderr, status } = spawnSync('sh', ['-c', '"$0" "$@"; exit $?', process.execPath, main, 'hook', event], { input, encoding: 'utf8' });
    console.log(JSON.stringify({ id, result: { stdout, stderr, status } }));
  });`;

/** Stands in for a Claude Code window: one process that starts a proxy and runs hooks. The proxy's input outlives it. */
export async function openWindow(developer, cwd, sessionId) {
  const env = { ...developer.env, CLAUDE_CODE_SESSION_ID: sessionId };
  const child = spawn(process.execPath, ['-e', windowScript, dibsMain], {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
  });
  const [waiting, proxyEnded] = [new Map(), once(child.stdout, 'close')];
  createInterface({ input: child.stdout }).on('line', (line) =>
    waiting.get(JSON.parse(line).id)?.(JSON.parse(line).result),
  );
  const ask = (stream, message) =>
    new Promise((resolve) => {
      waiting.set(waiting.size + 1, resolve);
      stream.write(`${JSON.stringify({ id: waiting.size, ...message })}\n`);
    });
  const request = (method, params) => ask(child.stdio[3], { jsonrpc: '2.0', method, params });
  const kill = () => (child.kill('SIGKILL'), proxyEnded);
  child.stdio[3].on('error', () => {});
  developer.farewells.push(kill);
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'claude-code', version: '1' },
  });
  return {
    kill,
    call: async (name, args) => (await request('tools/call', { name, arguments: args })).structuredContent,
    hook: (event, input) => ask(child.stdin, { event, input: JSON.stringify({ cwd, ...input }) }),
  };
}

/** Runs the worktree command in a grant's rules, as a model would, and gives the folder in which that ends. */
export function followRules(developer, rules) {
  const lines = rules.split('\n');
  return developer.shell(`${lines[1]} && ${lines[3]} >/dev/null && pwd`);
}
