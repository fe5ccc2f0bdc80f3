// Drives the Dash in an installed Chromium. Plain JavaScript, so that the benchmarks can use it without a compiler.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

const require = createRequire(import.meta.url);

/** CHROMIUM names one that is not on the PATH. */
export const chromiumPath =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

export function launchChromium() {
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return require('playwright-core').chromium.launch({ executablePath: chromiumPath, args });
}

/**
 * A page in a browser profile of its own. `page.troubles` collects console errors and requests to other hosts. Chromium
 * logs each request that fails as an error, so a test that causes some sets `page.expectsFailedRequests`.
 */
export async function newPage(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, locale: 'en-US', ...options });
  // Only a guard against hangs.
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  page.troubles = [];
  page.on('console', (message) => {
    const isExpected = page.expectsFailedRequests && message.text().startsWith('Failed to load resource');
    if (message.type() === 'error' && !isExpected) page.troubles.push(message.text());
  });
  page.on('pageerror', (error) => page.troubles.push(error.message));
  page.on('dialog', (dialog) => page.troubles.push(`A script opened: ${dialog.message()}`) && dialog.dismiss());
  const isLocal = (request) => /^127\.0\.0\.1$|\.localhost$/.test(new URL(request.url()).hostname);
  page.on('request', (request) => isLocal(request) || page.troubles.push(request.url()));
  return page;
}

/** Signs the page in as the person behind `api`, opens that page of the project, and waits until it is live. */
export async function signIn(page, api, path = 'agents') {
  await page.goto(api.url + (await api.call('create_dash_link')).path.replace('/agents#', `/${path}#`));
  await page.getByText('Live', { exact: true }).waitFor();
  return page;
}

/** What axe finds to be serious or critical, in both themes. */
export async function seriousFindings(page) {
  await page.evaluate(readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'));
  const findings = [];
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    for (const { id, impact, nodes } of violations)
      if (impact === 'serious' || impact === 'critical') findings.push(`${colorScheme}: ${id}: ${nodes[0].html}`);
  }
  return findings;
}

/** Signs in as a browser would, and resolves to the headers that it would then send. */
export async function sessionHeadersFor(api, url = api.url) {
  const code = (await api.call('create_dash_link')).path.split('#signin=')[1];
  const response = await fetch(`${url}/dash/sign-in`, { method: 'POST', body: JSON.stringify({ code }) });
  const cookie = response.headers.get('set-cookie').split(';')[0];
  return { ...api.headers, cookie, 'dibs-csrf': (await response.json()).token };
}

/** The data of each server-sent event. */
export async function* eventsIn(response) {
  let rest = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split('\n');
    rest = lines.pop();
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
  }
}
