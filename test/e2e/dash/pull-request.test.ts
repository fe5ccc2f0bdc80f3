import { afterAll, expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';
import { SmallGiteaWithPulls } from '../../support/small-gitea-pulls.js';

const gitea = await SmallGiteaWithPulls.start();
afterAll(() => gitea.close());

describeInBrowser('a pull request in the Dash', (site) => {
  test('its page gives the address and the wait, and a person sends it back, then approves the fix', async () => {
    const project = await site.server.project({ delivery: 'pr' });
    const identifier = await project.file({ title: 'Retry failed webhooks' });
    await project.owner.call('connect_forge', { ...gitea.connection, issues: false });
    const [first, second] = ['1'.repeat(40), '2'.repeat(40)];
    gitea.statuses = { [first]: 'pending', [second]: 'success' };
    await gitea.ship(project, identifier, first);
    const page = await site.open(project.owner, `issues/${identifier}`);
    const panel = region(page, 'Pull request');
    await panel.getByText('Checks are running: test.').waitFor();
    expect(await panel.getByRole('link').getAttribute('href')).toBe(`${gitea.url}/acme/shop/pulls/1`);

    await button(panel, 'Send back').click();
    await page.getByLabel('What must the author change?').fill('Cap the wait');
    await button(page, 'Send to its author').click();
    await panel.getByText('the next handover updates it').waitFor();
    await gitea.ship(project, identifier, second);
    await button(page, 'Approve').waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Approve').click();
    await panel.getByText('It is merged.').waitFor();
    const { feedback } = await project.owner.call('get_issue', { identifier });
    expect(feedback).toMatchObject([{ kind: 'review', text: 'Cap the wait' }]);
  });
});
