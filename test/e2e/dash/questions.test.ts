import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';

describeInBrowser('what an issue needs of a person, in the Dash', (site) => {
  test('a link to a question works through sign-in, and it is answered by a button or in words', async () => {
    const { file, agent, owner, prefix } = await site.server.project();
    const [identifier, asker] = [await file(), agent('asker')];
    const ask = async (question, options) => {
      await asker.call('claim_issue', { identifier });
      await asker.call('ask_person', { identifier, question, options });
    };
    await ask('Round **how**?', ['Half up', '<b>Down</b>']);
    const page = await site.page();
    await page.goto(`${site.server.url}/p/${prefix}/issues/${identifier}`);
    await page.getByText(`dibs dash ${identifier}`).waitFor();
    const opened = await page.context().newPage();
    await opened.goto((await site.server.machine.json(['dash', identifier])).url);
    for (const tab of [opened, page]) await region(tab, 'Awaiting an answer').getByText('Round how?').waitFor();
    await opened.close();
    expect(await seriousFindings(page)).toEqual([]);

    await button(page, '<b>Down</b>').click();
    await page.getByText('It is ready.').waitFor();
    await ask('And the tax?');
    await page.getByLabel('Your answer').fill('Leave it');
    await button(page, 'Answer').click();
    await page.getByText('It is ready.').waitFor();
    const { feedback } = await owner.call('get_issue', { identifier });
    expect(feedback.map(({ text }) => text)).toEqual(['Round **how**?', '<b>Down</b>', 'And the tax?', 'Leave it']);
  });

  test("a question that turns the direction of writing does not turn the Dash's own words", async () => {
    const { file, agent, prefix } = await site.server.project();
    const [identifier, asker] = [await file(), agent('asker')];
    await asker.call('claim_issue', { identifier });
    await asker.call('ask_person', { identifier, question: 'Left \u202eor right?' });
    const page = await site.page();
    await page.goto((await site.server.machine.json(['dash', identifier, '--project', prefix])).url);
    expect(await page.getByText('waits for an answer to').textContent()).toContain('“Left or right?”');
  });

  test('a merge that policy leaves to a person is found and approved', async () => {
    const { file, agent, owner } = await site.server.project({ delivery: 'land', mergeApproval: 'person' });
    const [identifier, author] = [await file({ title: 'Finished work' }), agent('author')];
    await author.call('claim_issue', { identifier });
    await author.call('save_issue', { identifier, status: 'done', commit: 'c0ffee'.padEnd(40, '0') });
    const page = await site.open(owner);
    await page.locator('.concern', { hasText: 'To approve' }).getByText('Finished work').click();
    await region(page, 'Details').getByText('Awaiting landing').waitFor();
    await button(page, 'Approve').click();
    await page.getByText('No lander is at work').waitFor();
    expect((await owner.call('list_landings')).landings).toMatchObject([{ identifier, needsApproval: false }]);
  });
});
