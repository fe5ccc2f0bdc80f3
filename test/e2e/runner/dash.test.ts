import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';
import { waitFor, workshops } from './testing/workshop.js';

const workshop = workshops();

describeInBrowser('a job in the Dash', (site) => {
  test('shows its gates and output, and is steered, stopped and resumed', async () => {
    const shop = await workshop();
    const script = `touch broken; echo "<b>Round $DIBS_ROUND</b>"; ${waitFor('go-$DIBS_ROUND')}`;
    const identifier = await shop.task(script, { title: 'Retry failed webhooks' });
    const running = shop.drain();
    const page = await site.open(shop.owner);
    const card = page.getByRole('article', { name: `Job ${identifier}` });
    await card.getByText('<b>Round 1</b>').waitFor();
    await card.getByLabel('Note for the next round').fill('Mind the cache');
    await button(card, 'Send note').click();
    await card.locator('input:placeholder-shown').waitFor();
    shop.note('go-1');
    await card.getByText('verify failed').waitFor();
    await card.getByText('<b>Round 2</b>').waitFor();
    expect(shop.read(`${identifier}.brief.2`)).toContain('Mind the cache');
    expect(await seriousFindings(page)).toEqual([]);
    await card.getByLabel('Note for the next round').fill('Start with the index');
    await button(card, 'Interrupt').click();
    await card.getByText('<b>Round 3</b>').waitFor();
    expect(shop.read(`${identifier}.brief.3`)).toContain('Start with the index');

    await card.getByRole('link').click();
    const job = region(page, 'Job');
    await button(job, 'Stop').click();
    await job.getByText('Held: stopped').waitFor();
    await running;
    await job.getByText('work passed').click();
    await job.getByText('<b>Round 1</b>').waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await job.getByText('Rounds: 3 · Reviews: 0 · Tokens: unknown · Cost: unknown').waitFor();
    await button(job, 'Resume').click();
    await job.getByText('Not running').waitFor();
    expect((await shop.issue(identifier)).ready).toBe(true);

    const { key } = await shop.owner.call('create_key', { project: shop.prefix, kind: 'runner' });
    const review = { identifier, step: 'review', runtime: 'claude', tokens: 48_210, costUsd: 0.31 };
    await new Api(shop.server.url, key, { 'dibs-session': 'job' }).call('record_usage', review);
    await page.getByRole('link', { name: 'Activity' }).click();
    const spending = region(page, 'Tokens and cost');
    for (const name of [
      'cat 3 0 unknown unknown',
      'Claude Code 0 1 48,210 $0.31',
      `${identifier} 3 1 at least 48,210 at least $0.31`,
    ])
      await spending.getByRole('row', { name }).waitFor();
  });
});
