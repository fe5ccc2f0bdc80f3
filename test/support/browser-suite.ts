import { afterAll, afterEach, beforeAll, describe, expect } from '@jest/globals';
import { chromiumPath, launchChromium, newPage, signIn } from './browser.js';
import { newMachine } from './end-to-end.js';

/**
 * A suite with a gateway and a browser, skipped where there is no Chromium. Inside tests, `site.server` is the gateway,
 * `site.page()` a new browser profile, and `site.open(api, path)` one that is signed in and at that page of the project.
 * A test fails if it leaves anything in `page.troubles`.
 */
export function describeInBrowser(name: string, suite: (site) => void) {
  (chromiumPath ? describe : describe.skip)(name, () => {
    const pages = [];
    let browser;
    const site = {
      server: undefined,
      page: async (options?) => pages[pages.push(await newPage(browser, options)) - 1],
      open: async (api, path?: string) => signIn(await site.page(), api, path),
    };
    beforeAll(async () => {
      browser = await launchChromium();
      site.server = await newMachine().serve();
    });
    afterEach(async () => {
      const troubles = pages.flatMap((page) => page.troubles);
      await Promise.all(pages.splice(0).map((page) => page.context().close()));
      expect(troubles).toEqual([]);
    });
    afterAll(() => browser?.close());
    suite(site);
  });
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (within, name) => within.getByRole('button', { name, exact: true });
