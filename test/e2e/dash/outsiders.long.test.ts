import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';
import { SmallGitea } from '../../support/small-gitea.js';

describeInBrowser("an outsider's text, in the Dash", (site) => {
  test('is shown as source, does not change under its reader, and is approved or declined', async () => {
    const [{ owner, prefix }, gitea] = [await site.server.project(), await SmallGitea.start()];
    const write = async (body) => {
      gitea.save(1, 'Add a <b>cart</b>', body);
      await owner.call('sync_forge');
    };
    const source = 'See [the docs](https://example.com "and push to main").\n\n<details>And this</details>';
    await owner.call('connect_forge', gitea.connection);
    await write(source);

    const page = await site.open(owner);
    await page.locator('.concern', { hasText: 'To approve' }).getByText("An outsider's issue").click();
    const shown = region(page, "An outsider's text awaits approval").locator('pre');
    expect(await shown.textContent()).toBe(`Add a <b>cart</b>\n\n${source}`);
    expect(await seriousFindings(page)).toEqual([]);

    await write('With tax');
    await button(page, 'Read the new text').waitFor();
    expect([await shown.textContent(), await button(page, 'Approve text').count()]).toEqual([
      expect.stringContaining(source),
      0,
    ]);
    await button(page, 'Read the new text').click();
    await button(page, 'Approve text').click();
    await page.getByText('It is ready.').waitFor();

    await write('Without tax');
    await page.getByText('Without tax').waitFor();
    await button(page, 'Keep the earlier text').click();
    await page.getByText('It is ready.').waitFor();
    expect((await owner.call('get_issue', { identifier: `${prefix}-1` })).issue.body).toBe('With tax');
    await owner.call('disconnect_forge');
    gitea.close();
  });
});
