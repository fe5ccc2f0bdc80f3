import { setTimeout as delay } from 'node:timers/promises';
import { DibsClient } from '#contract/client';
import { chromiumPath, eventsIn, launchChromium, newPage, sessionHeadersFor, signIn } from '../support/browser.js';
import { Machine } from '../support/dibs.js';
import { atMost, figure, median, millisecondsOf } from './measure.js';

export const title = 'The Dash';

const sizes = [1000, 100_000];
const [openings, dashCount, agentCount, roundCount, roundMs] = [5, 20, 32, 5, 8000];

/** The first issue that no other waits on or for. */
const handedOver = 'BENCH-5';

/** Each page, and what it shows once its data has come. */
const pages = {
  inbox: '.need',
  agents: '.held',
  queue: '.queue-row',
  board: '.card',
  graph: '.react-flow__edge',
  'issues/BENCH-2': '.timeline li',
  [`issues/${handedOver}/review`]: '.review-main .file',
  landing: '.landing-row',
  activity: 'main:has(.chart):has([aria-label=Events])',
  settings: 'main:has(textarea):has([aria-label=Keys] code)',
};

export async function run(report) {
  if (!chromiumPath) return report('Not run', 'no Chromium on the PATH');
  const [machines, browser] = [sizes.map(() => new Machine()), await launchChromium()];
  try {
    const sites = [];
    for (const [index, size] of sizes.entries()) sites.push(await siteWith(machines[index], browser, size));
    const callsOfPages = [];
    for (const [path, shown] of Object.entries(pages)) {
      const times = sites.map(() => []);
      for (let round = 0; round < openings; round++) {
        for (const [index, site] of sites.entries())
          times[index].push(await millisecondsOf(() => open(site, path, shown)));
      }
      const [small, large] = times.map(median);
      const result = `${figure(small)} and ${figure(large)} ms (first opening: ${figure(times[1][0])} ms)`;
      report(
        `Opening ${path.replace(/s\/BENCH-\d+/, '')} with 1,000 and 100,000 issues`,
        result,
        atMost(large / small, 2),
      );
      callsOfPages.push(await callsAfterAnEvent(sites[1]));
    }
    await browser.close();
    await measureCost(sites[1], callsOfPages, report);
  } finally {
    await browser.close();
    await Promise.all(machines.map((machine) => machine.remove()));
  }
}

/** Of each ten issues, four form a chain, two are done and one is parked. Twenty agents hold one each. One awaits landing. */
async function siteWith(machine, browser, size) {
  const project = await (await machine.serve()).project(undefined, 'BENCH');
  const { owner } = project;
  const batch = { importId: 'bench', format: 'bench' };
  for (let start = 0; start < size; start += 1000) {
    const numbers = Array.from({ length: 1000 }, (_, index) => start + index);
    const issues = numbers.map((number) => ({
      ...{ key: `${number}`, id: `${number}`, title: `Issue number ${number}`, body: 'Some **text**.', work: true },
      status: { 7: 'done', 8: 'done', 9: 'blocked' }[number % 10] ?? 'todo',
      priority: ['high', 'medium', 'low'][number % 3],
    }));
    const chained = numbers.filter((number) => [1, 2, 3].includes(number % 10));
    const links = chained.map((number) => ({ from: `${number}`, to: `${number - 1}`, type: 'blocked_by' }));
    await owner.call('import_issues', { ...batch, issues });
    await owner.call('import_links', { ...batch, links });
  }
  await owner.call('import_finish', { importId: batch.importId });
  await handOver(project);
  for (let index = 0; index < 20; index++) await project.agent(`holder-${index}`).call('next_issue');
  // This waits for the SQL views to take the import in.
  await owner.call('list_issues', { limit: 1 });
  return { ...project, page: await signIn(await newPage(browser), owner, 'settings') };
}

async function handOver({ owner, agent }) {
  const author = agent('author');
  const work = { identifier: handedOver, commit: 'a'.repeat(40) };
  await owner.call('change_settings', { delivery: 'land' });
  await author.call('claim_issue', { identifier: handedOver });
  await author.call('save_issue', { ...work, status: 'done' });
  const side = { path: 'README.md', mode: '100644' };
  const files = [{ before: side, after: side, hunks: [{ oldStart: 1, newStart: 1, lines: ['-Old', '+New'] }] }];
  await author.call('upload_diff', { ...work, base: 'main', forkCommit: 'b'.repeat(40), files });
}

async function open({ page, owner }, path, shown) {
  await page.goto(`${owner.url}/p/BENCH/${path}`, { waitUntil: 'commit' });
  // A locator looks only every half second after a while, which would blur the times.
  await page.evaluate(async (selector) => {
    while (!globalThis.document.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 10));
  }, shown);
}

/** What the open page asks for when the log moves. */
async function callsAfterAnEvent({ page, owner }) {
  const calls = [];
  const record = (request) => calls.push({ url: request.url(), body: request.postData() });
  await delay(1000);
  page.on('request', record);
  await owner.call('save_comment', { identifier: 'BENCH-2', body: 'Moved' });
  await delay(1500);
  page.off('request', record);
  if (calls.length === 0) throw new Error(`${page.url()} did not follow the log.`);
  return calls;
}

/** Browsers on this machine would take the gateway's processor, so each Dash is its event stream and its page's calls. */
async function measureCost(site, callsOfPages, report) {
  const headers = await sessionHeadersFor(site.owner);
  let refreshes = 0;
  const watch = async (calls, signal) => {
    const events = eventsIn(await fetch(`${site.owner.url}/dash/events`, { headers, signal }));
    while (!(await events.next()).done) {
      const ask = async ({ url, body }) => (await fetch(url, { method: 'POST', headers, body })).json();
      const failed = (await Promise.all(calls.map(ask))).find(({ error }) => error);
      if (failed) throw new Error(failed.error.message);
      refreshes++;
    }
  };

  await callsPerSecond(site);
  const [alone, watched] = [[], []];
  for (let round = 0; round < roundCount; round++) {
    alone.push(await callsPerSecond(site));
    const closed = new AbortController();
    const dashes = Array.from({ length: dashCount }, (_, index) =>
      watch(callsOfPages[index % callsOfPages.length], closed.signal).catch((error) => {
        if (error.name !== 'AbortError') throw error;
      }),
    );
    watched.push(await callsPerSecond(site));
    closed.abort();
    await Promise.all(dashes);
  }
  const cost = median(watched.map((rate, round) => 100 * (1 - rate / alone[round])));
  const rates = `${figure(median(alone))} calls a second without, ${figure(median(watched))} with`;
  const result = `${figure(cost)}% (${rates}; ${refreshes} refreshes)`;
  report(`Throughput that ${dashCount} open Dashes cost`, result, atMost(cost, 10, '%'));
}

/** Agents claim, checkpoint and release, so that the backlog stays as it is. */
async function callsPerSecond({ owner, key }) {
  const end = performance.now() + roundMs;
  let calls = 0;
  const work = async (_, index) => {
    const agent = new DibsClient({ url: owner.url, key, session: `agent-${index}` });
    for (; performance.now() < end; calls += 3) {
      const { identifier } = (await agent.call('next_issue', {})).issue;
      await agent.call('checkpoint', { identifier, note: 'Going well' });
      await agent.call('release_issue', { identifier });
    }
  };
  const ms = await millisecondsOf(() => Promise.all(Array.from({ length: agentCount }, work)));
  return (1000 * calls) / ms;
}
