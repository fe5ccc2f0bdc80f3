import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { newMachine } from '../support/end-to-end.js';

interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'SKIPPED' | 'INFO';
  errorMessage?: string;
}

// The scenarios that apply, and how many checks each makes that apply. The others need features that Dibs does not
// offer, or the suite's own sample tools and prompts. Some of those pass only because the tool is unknown.
const scenariosOfEra: Record<string, Record<string, number>> = {
  '2025-11-25': {
    'server-initialize': 3,
    'server-session-lifecycle': 1,
    ping: 2,
    'tools-list': 3,
    'prompts-list': 2,
    'server-sse-multiple-streams': 1,
    'dns-rebinding-protection': 2,
  },
  '2026-07-28': {
    'server-stateless': 24,
    'http-header-validation': 14,
    caching: 5,
    'tools-list': 4,
    'prompts-list': 2,
    'server-sse-multiple-streams': 1,
    'dns-rebinding-protection': 2,
  },
};

const inapplicableChecks = new Set([
  // Dibs keeps no transport session that could be ended, and answers with JSON rather than a stream.
  'server-session-delete-accepted',
  'server-session-terminated-returns-404',
  'server-sse-streams-functional',
  // Its lists never change.
  'sep-2575-server-sends-prompts-list-changed-on-subscription',
  'sep-2575-server-sends-tools-list-changed-on-subscription',
  // It has no resources.
  'sep-2549-resources-list-caching-hints',
  'sep-2549-resources-templates-list-caching-hints',
  'sep-2549-resources-read-caching-hints',
  // These call the suite's sample tools.
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
]);

/** The suite cannot send a key. All else passes through unchanged, the Host header too. */
async function relayWithKey(target: string, key: string): Promise<Server> {
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
    const onward = request(new URL(incoming.url!, target), { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    onward.on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return relay;
}

const machine = newMachine();
let relay: Server;
beforeAll(async () => {
  const server = await machine.serve();
  relay = await relayWithKey(server.url, (await server.project()).key);
});
afterAll(() => {
  relay.closeAllConnections();
  relay.close();
});

describe.each(Object.keys(scenariosOfEra))('the MCP conformance suite for %s', (era) => {
  const results = join(machine.folder, era);

  beforeAll(async () => {
    const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}/mcp`;
    const env = { HOME: machine.folder, PATH: process.env.DIBS_CLIENTS_PATH };
    // It exits with 1 for the scenarios that do not apply, so only its files count.
    const args = ['server', '--url', url, '--requirements', era, '--output-dir', results];
    const run = await execa('conformance', args, { env, extendEnv: false, stdin: 'ignore', reject: false });
    if (run.exitCode === undefined) throw new Error(`${run.shortMessage}\nRun this with \`npm run test:clients\`.`);
  });

  function checksOf(scenario: string): Check[] {
    const folder = readdirSync(results).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
    if (!folder) throw new Error(`The suite did not run ${scenario}.`);
    return JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8')) as Check[];
  }

  test.each(Object.entries(scenariosOfEra[era]!))('%s passes each check that applies, of %i', (scenario, count) => {
    const checks = checksOf(scenario).filter(({ id }) => !inapplicableChecks.has(id));
    expect(checks.filter(({ status }) => status !== 'SUCCESS')).toEqual([]);
    expect(checks).toHaveLength(count);
  });
});
