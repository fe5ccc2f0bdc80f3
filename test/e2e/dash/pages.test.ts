import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';

const identifiersIn = (within) => within.locator('.issue-link .identifier').allTextContents();

describeInBrowser('the pages of the Dash', (site) => {
  test('an empty project shows how to connect an agent, and a claim appears as it is made', async () => {
    const { owner, agent, file, prefix } = await site.server.project();
    const page = await site.open(owner);
    await page.getByText(`dibs bind --project ${prefix}`).waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    const identifier = await file({ title: 'Retry webhooks' });
    const claude = agent('one').with({ 'dibs-runtime': 'claude-code', 'dibs-machine': 'box', 'dibs-resume-id': 'a-1' });
    await claude.call('next_issue');
    const card = page.getByRole('article', { name: 'Session one' });
    await card.getByText('Retry webhooks').waitFor();
    await claude.call('checkpoint', { identifier, note: 'Half done' });
    await card.getByText('Half done').waitFor();
    expect(await card.innerText()).toMatch(/Claude Code[^]*owner on box[^]*\d+ min left[^]*claude --resume a-1/);

    await file({ title: 'Sign the contract', work: false });
    await file({ title: 'Drop the table', status: 'blocked', note: 'Ask finance' });
    await region(page, 'Needs a person').getByText('Ask finance').waitFor();
    expect(await identifiersIn(region(page, 'Needs a person'))).toEqual([`${prefix}-3`, `${prefix}-2`]);
    expect(await seriousFindings(page)).toEqual([]);

    await claude.call('save_issue', { identifier, status: 'done' });
    await card.waitFor({ state: 'detached' });
  });

  test('the queue shows the dispatch order and its reasons, and keeps its filters in the URL', async () => {
    const { owner, file } = await site.server.project();
    const plain = await file({ title: 'Polish the footer', labels: ['web'] });
    const blocker = await file({ title: 'Migrate the schema', priority: 'low' });
    const urgent = await file({ title: 'Ship payments', priority: 'urgent', blockedBy: [blocker] });
    const page = await site.open(owner);
    await page.keyboard.type('gq');
    const ready = region(page, "Next for owner's agents");
    await ready.getByText(`It ranks urgent because of ${urgent}`).waitFor();
    expect(await identifiersIn(ready)).toEqual([blocker, plain]);
    await region(page, 'Waiting').getByText(`It waits on ${blocker}.`).waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    await page.keyboard.type('/footer');
    await page.waitForURL(/\?query=footer$/);
    await page.reload();
    await ready.waitFor();
    expect(await identifiersIn(page)).toEqual([plain]);
    expect(await page.getByLabel('Search').inputValue()).toBe('footer');
    await page.keyboard.press('j');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Polish the footer' }).waitFor();
  });

  test('moving a card runs the real command, and a refusal shows its reason', async () => {
    const { owner, agent, file } = await site.server.project();
    const [first, held] = [await file(), await file({ touches: ['api/'] })];
    const waiting = await file({ blockedBy: [held] });
    const rival = await file({ touches: ['api/pay.ts'] });
    await agent('one').call('claim_issue', { identifier: held });
    const page = await site.open(owner, 'board');
    const card = (identifier, column?) =>
      (column ? region(page, column) : page).getByRole('article', { name: identifier, exact: true });
    const drag = (identifier, column) => card(identifier).locator('.identifier').dragTo(region(page, column));

    await drag(first, 'Done');
    await card(first, 'Done').waitFor();
    expect((await owner.call('get_issue', { identifier: first })).issue.status).toBe('done');
    expect(await seriousFindings(page)).toEqual([]);

    await card(waiting).getByText('Waits on others').waitFor();
    await button(page, `Move ${waiting}`).press('Enter');
    await button(page, 'Parked').waitFor();
    expect(await button(page, 'Doing').count()).toBe(0);
    await page.keyboard.press('Escape');

    await drag(rival, 'Doing');
    await page.getByRole('alert').getByText(held).waitFor();
    await button(page, 'Cancel').click();
    await card(rival, 'To do').waitFor();

    await button(page, `Move ${held}`).press('Enter');
    await button(page, 'Parked').click();
    await page.getByLabel('Why is it parked?').fill('Wrong approach');
    await button(page.getByRole('dialog'), 'Move').click();
    await button(page, 'End the claim and move it').click();
    await card(held, 'Parked').waitFor();
    expect((await owner.call('get_issue', { identifier: held })).comments[0].body).toBe('Wrong approach');
  });

  test('the graph marks the critical path and overlaps, and opens around one issue', async () => {
    const { owner, agent, file } = await site.server.project();
    const first = await file({ touches: ['api/'] });
    const second = await file({ blockedBy: [first] });
    const third = await file({ blockedBy: [second] });
    const rival = await file({ touches: ['api/pay.ts'] });
    const alone = await file({ title: 'On its own' });
    await agent('one').call('claim_issue', { identifier: first });
    const page = await site.open(owner, 'graph');
    await page.getByLabel(`${first} overlaps ${rival}`).waitFor({ state: 'attached' });
    expect((await identifiersIn(page)).sort()).toEqual([first, second, third, rival]);
    expect(await identifiersIn(page.locator('.react-flow__node.critical'))).toEqual([first, second, third]);
    expect(await page.locator('.react-flow__edge.critical').count()).toBe(2);
    expect(await seriousFindings(page)).toEqual([]);

    await page.setViewportSize({ width: 500, height: 700 });
    await page.waitForFunction(() =>
      [...document.querySelectorAll('.react-flow__node')].every((node) => node.getBoundingClientRect().right <= 500),
    );

    await page.getByLabel('Around an issue').fill(alone);
    await page.getByText('On its own').click();
    await page.getByRole('heading', { name: 'On its own' }).waitFor();
  });

  test('the activity page counts, filters the log and checks the chain', async () => {
    const { owner, agent, file } = await site.server.project();
    const identifier = await file();
    const codex = agent('one').with({ 'dibs-runtime': 'codex' });
    await codex.call('next_issue');
    await codex.call('save_issue', { identifier, status: 'done', note: 'All green' });
    const page = await site.open(owner, 'activity');
    await region(page, 'Hash chain').getByText('Intact').waitFor();
    await region(page, 'Usage').getByRole('row', { name: 'owner Codex 1 1 0' }).waitFor();
    expect(await page.getByRole('figure', { name: 'Completed' }).locator('strong').innerText()).toBe('1');
    await region(page, 'Log').getByText('All green').waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByLabel('Type').selectOption('IssueClaimed');
    await page.getByText('All green').waitFor({ state: 'detached' });
    await region(page, 'Log').getByRole('cell', { name: 'Claimed: next in order' }).waitFor();
    expect(await region(page, 'Log').locator('tbody tr').count()).toBe(1);
    await page.getByLabel('To', { exact: true }).fill('2001-01-01T00:00');
    await page.getByText('No events match.').waitFor();
  });

  test('settings change the project, and manage members, invitations, keys and logins', async () => {
    const { owner } = await site.server.project();
    await owner.call('add_member', { name: 'leaver' });
    const page = await site.open(owner, 'settings');
    await page.getByLabel('Lease seconds').fill('600');
    await page.getByLabel('Require review').selectOption('true');
    await button(page, 'Save settings').click();
    await page.getByText('Saved.').waitFor();
    await page.getByRole('link', { name: 'Scheduling' }).click();
    await page.getByLabel('Overlap ignore').fill('');
    await page.getByRole('combobox', { name: 'Schedule' }).selectOption('throughput');
    await button(page, 'Save settings').click();
    await page.getByText('Saved.').waitFor();
    const changed = { leaseSeconds: 600, overlapIgnore: [], requireReview: true, schedule: 'throughput' };
    expect((await owner.call('get_settings')).settings).toMatchObject(changed);
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByRole('link', { name: 'General' }).click();
    await button(page, 'Remove leaver').click();
    await button(page.getByRole('dialog'), 'Remove').click();
    await page.getByRole('cell', { name: 'leaver', exact: true }).waitFor({ state: 'detached' });
    expect(await button(page, 'Remove owner').count()).toBe(0);

    await page.getByLabel('Name to invite').fill('joiner');
    await button(page, 'Invite').click();
    await button(page.getByRole('dialog', { name: 'Invitation for joiner' }), 'Close').click();
    expect((await owner.call('list_invitations')).invitations).toMatchObject([{ name: 'joiner', role: 'member' }]);

    await button(page, 'Create key').click();
    const key = await page.getByRole('dialog').locator('.copyable code').innerText();
    const keyed = Object.assign(owner.with({}), { key });
    const { keyId, kind } = await keyed.call('whoami');
    expect(kind).toBe('agent');
    await button(page, 'Close').click();
    await button(page, `Revoke ${keyId}`).click();
    await button(page.getByRole('dialog'), 'Revoke').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await keyed.refusal('whoami')).code).toBe('UNAUTHORIZED');

    const keyHash = 'a'.repeat(64);
    const { userCode } = await owner.call('start_login', { keyHash, machine: 'laptop' });
    await page.getByLabel('Device code').fill(userCode);
    await button(page, 'Look up').click();
    await page.getByRole('dialog').getByText('laptop').waitFor();
    await button(page, 'Approve').click();
    await page.getByText('The login is approved.').waitFor();
    expect((await owner.call('poll_login', { keyHash })).state).toBe('approved');
  });
});
