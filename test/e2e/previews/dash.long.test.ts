import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { describeInBrowser, region } from '../../support/browser-suite.js';
import { previewer, webShop } from './testing/shop.js';

const developer = previewer();

describeInBrowser('a preview in the browser', (site) => {
  test("opens from its issue's page, speaks over a websocket, and leaves the page when it stops", async () => {
    const template = join(developer.folder, 'empty.db');
    writeFileSync(template, '');
    const shop = await webShop(developer, ['--database', template]);
    const { identifier } = await shop.migrating('CREATE TABLE items (name)');
    const { url } = await shop.json(['preview', identifier]);

    const page = await site.open(developer.owner(shop.prefix), `issues/${identifier}`);
    const link = region(page, 'Details').getByRole('link', { name: url });
    const [app] = await Promise.all([page.context().waitForEvent('page'), link.click()]);
    await app.getByText('"items":[]').waitFor();
    const echo = await app.evaluate(`new Promise((resolve) => {
      const socket = new WebSocket('ws://' + location.host);
      socket.onopen = () => socket.send('hello');
      socket.onmessage = ({ data }) => resolve(data);
    })`);
    expect(echo).toBe('hello');

    await shop.json(['preview', 'stop', identifier]);
    await page.bringToFront();
    await link.waitFor({ state: 'detached' });
  });
});
