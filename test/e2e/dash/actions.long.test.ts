import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings, signIn } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';

const card = (within, identifier) => within.getByRole('article', { name: identifier, exact: true });
const dialog = (page) => page.getByRole('dialog');
const statusIs = (page, name) => region(page, 'Details').getByRole('img', { name }).waitFor();
const issueOf = async (api, identifier) => (await api.call('get_issue', { identifier })).issue;

async function move(page, identifier, column) {
  await button(page, `Move ${identifier}`).press('Enter');
  await button(dialog(page), column).press('Enter');
}

async function submit(author, identifier, fields = {}) {
  await author.call('claim_issue', { identifier });
  await author.call('save_issue', { identifier, status: 'review', handoff: 'pull/7', ...fields });
}

/** Resolves, once the page next makes that call, to its route. Nothing is sent until the test says so. */
async function intercept(page, operation) {
  let onRoute;
  const route = new Promise((resolve) => (onRoute = resolve));
  await page.route(`**/dash/api/${operation}`, (one) => onRoute(one), { times: 1 });
  return () => route;
}

describeInBrowser('acting on issues in the Dash', (site) => {
  test('alone, a card goes through In review to Done, and the focus goes with it', async () => {
    const { owner, file } = await site.server.project({ requireReview: true });
    const identifier = await file();
    const page = await site.open(owner, 'board');
    await page.setViewportSize({ width: 800, height: 600 });
    await move(page, identifier, 'In review');
    await button(dialog(page), 'Move').click();
    await page.getByRole('alert').getByText('Name its branch, pull request or commit.').waitFor();
    await page.getByLabel('Handoff').fill('My branch');
    await button(dialog(page), 'Move').click();
    await card(region(page, 'In review'), identifier).locator('.move:focus').waitFor();

    await page.keyboard.press('Enter');
    await button(dialog(page), 'Done').press('Enter');
    const focused = card(region(page, 'Done'), identifier).locator('.move:focus');
    const { x, width } = await focused.boundingBox();
    expect(x + width).toBeLessThan(800);
    await page.keyboard.press('Enter');
    expect(await dialog(page).locator('.actions button').allTextContents()).toEqual(['To do']);
    expect(await owner.call('audit_verify')).toMatchObject({ ok: true });
  });

  test('a claim is said and shown, and so is its end', async () => {
    const { owner, agent, file } = await site.server.project();
    const [reviewed, held] = [await file(), await file()];
    await submit(agent('author'), reviewed);
    const page = await site.open(owner, 'board');
    await move(page, reviewed, 'Doing');
    await dialog(page).getByText('This claims its review for you').waitFor();
    await button(page, 'Claim the review').click();
    await page.getByText(`You hold the review of ${reviewed} until`).waitFor();
    await card(region(page, 'In review'), reviewed).getByText('Being reviewed').waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await move(page, reviewed, 'Done');
    await page.getByText('You hold').waitFor({ state: 'detached' });

    await move(page, held, 'Doing');
    await page.getByText(`You hold ${held} until`).waitFor();
    await owner.call('change_settings', { leaseSeconds: 2 });
    await button(page, 'Renew').click();
    await card(region(page, 'To do'), held).getByText('Lease ran out').waitFor();
    await page.getByRole('alert').getByText(`Your claim on ${held} ran out`).waitFor();
    expect(await page.getByRole('alert').count()).toBe(1);
  });

  test('work is never closed unmerged without a word', async () => {
    const { owner, agent, file } = await site.server.project({ delivery: 'land' });
    const identifier = await file();
    await submit(agent('author'), identifier, { commit: 'a'.repeat(40) });
    await agent('reviewer').call('claim_issue', { identifier });
    const page = await site.open(owner, 'board');
    await move(page, identifier, 'Done');
    await button(page, 'End the claim and move it').click();
    await page.getByText(`${identifier} went to Parked, awaiting landing.`).waitFor();

    await move(page, identifier, 'Done');
    await dialog(page).getByText('moving it to Done merges nothing').waitFor();
    expect((await issueOf(owner, identifier)).waitingFor).toBe('landing');
    await button(page, 'Close it unmerged').click();
    await card(region(page, 'Done'), identifier).waitFor();
  });

  test("an edit merges with an agent's, even with one that comes while it is being saved", async () => {
    const { owner, agent, file } = await site.server.project();
    const identifier = await file({ labels: ['kept', 'dropped'] });
    const page = await site.open(owner, `issues/${identifier}`);
    await button(page, 'Edit').click();
    await page.getByLabel('Title').fill('Mine');
    await page.getByLabel('Labels').fill('kept\nmine');
    await agent('one').call('save_comment', { identifier, body: 'A remark' });
    const saving = await intercept(page, 'save_issue');
    await button(page, 'Save').click();
    const route = await saving();
    await agent('one').call('save_issue', { identifier, addLabels: ['theirs'], priority: 'high' });
    await route.continue();
    await dialog(page).waitFor({ state: 'detached' });
    const { title, priority, labels } = await issueOf(owner, identifier);
    expect([title, priority, labels.sort()]).toEqual(['Mine', 'high', ['kept', 'mine', 'theirs']]);
  });

  test('nothing typed is lost or doubled', async () => {
    const { owner } = await site.server.project();
    const page = await site.open(owner, 'board');
    page.expectsFailedRequests = true;
    await page.keyboard.press('c');
    await page.getByLabel('Title').fill('Retry webhooks');
    await page.keyboard.press('Escape');
    await button(page, 'New issue').click();
    expect(await page.getByLabel('Title').inputValue()).toBe('Retry webhooks');

    const creating = await intercept(page, 'save_issue');
    await button(page, 'Create').click();
    const lost = await creating();
    await lost.fetch();
    await lost.abort();
    await dialog(page).getByText('The server does not answer').waitFor();
    await page.reload();
    await button(page, 'New issue').click();
    await page.getByLabel('Body').fill('An afterthought');
    await button(page, 'Create').click();
    await page.locator('.markdown').getByText('An afterthought').waitFor();
    expect((await owner.call('list_issues')).issues.map(({ title }) => title)).toEqual(['Retry webhooks']);

    const box = page.getByLabel('Comment or message');
    await box.fill('First.');
    const commenting = await intercept(page, 'save_comment');
    await box.press('Control+Enter');
    await page.keyboard.type(' Second.');
    await (await commenting()).continue();
    await page.waitForFunction(() => document.querySelector('textarea').value === 'Second.');
    await page.reload();
    await page.locator('.written', { hasText: 'First.' }).waitFor();
    expect(await box.inputValue()).toBe('Second.');
    await button(page, 'New issue').click();
    expect(await page.getByLabel('Title').inputValue()).toBe('');
  });

  test('Back finds the search and the scroll, and a card that is moved out of sight is named', async () => {
    const { owner, file } = await site.server.project();
    const parked = await file({ title: 'Footer', priority: 'none', status: 'blocked', note: 'Later' });
    await Promise.all(Array.from({ length: 26 }, () => file({ title: 'Footer' })));
    const page = await site.open(owner, 'board');
    const cards = region(page, 'To do').locator('.cards');
    await cards.locator('.issue-link').last().scrollIntoViewIfNeeded();
    await page.getByLabel('Search').fill('footer');
    await cards.locator('.issue-link').last().click();
    await region(page, 'Details').waitFor();
    await page.goBack();
    await page.waitForFunction(() => document.querySelector('.cards')?.scrollTop > 500);
    expect(await page.getByLabel('Search').inputValue()).toBe('footer');

    await move(page, parked, 'To do');
    await page.getByText(`${parked} went to To do, beyond the cards shown.`).locator('a:focus').waitFor();
  });

  test('"and 3 more" leads to the rest of what needs a person', async () => {
    const { owner, file } = await site.server.project();
    await Promise.all(Array.from({ length: 11 }, () => file({ work: false })));
    const page = await site.open(owner, 'agents');
    await page.getByRole('link', { name: 'and 3 more' }).click();
    await region(page, 'Needs a person').locator('.issue-link').nth(10).waitFor();
  });

  test('"and 2 more" leads to the rest of an issue\'s links, and there is a way back', async () => {
    const { owner, file } = await site.server.project({ duplicateCheck: false });
    const parent = await file();
    await Promise.all(Array.from({ length: 301 }, () => file({ parent })));
    await file({ title: 'The last child', parent });
    const links = region(await site.open(owner, `issues/${parent}`), 'Links');
    await links.getByText('and 2 more').click();
    await links.getByText('The last child').waitFor();
    expect(await links.getByRole('listitem').count()).toBe(2);
    await links.getByText('Back to the first links').click();
    await links.getByText('and 2 more').waitFor();
  });

  test('on a phone, a long question leaves its form in sight, and targets suit a finger', async () => {
    const { owner, agent, file } = await site.server.project();
    const identifier = await file();
    await agent('asker').call('claim_issue', { identifier });
    await agent('asker').call('ask_person', { identifier, question: 'Which of these?\n\n'.repeat(80) });
    const phone = await site.page({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
    await signIn(phone, owner, `issues/${identifier}`);
    const { y, height } = await button(phone, 'Answer').boundingBox();
    expect(y + height).toBeLessThan(844);
    const targets = await phone.locator('button, .button, select, nav a').filter({ visible: true }).all();
    const boxes = await Promise.all(targets.map((target) => target.boundingBox()));
    expect(Math.min(...boxes.map((box) => box.height))).toBeGreaterThanOrEqual(44);
    expect(await seriousFindings(phone)).toEqual([]);
  });

  test('of two people on one issue, neither undoes the other, and nobody acts in the past', async () => {
    const { owner, agent, file } = await site.server.project({ reviewBy: 'session' });
    await owner.call('add_member', { name: 'second' });
    const { key } = await owner.call('create_key', { member: 'second', kind: 'person' });
    const identifier = await file();
    await agent('first').call('claim_issue', { identifier });
    const one = await site.open(owner, `issues/${identifier}`);
    const other = await site.open(new Api(owner.url, key, owner.headers), `issues/${identifier}`);

    for (const page of [one, other]) await button(page, 'Force release').click();
    await button(other, 'End the claim').click();
    await statusIs(other, 'To do');
    await agent('next').call('claim_issue', { identifier });
    await region(one, 'Details').getByText('session next').waitFor();
    await button(one, 'End the claim').click();
    await one.getByRole('alert').getByText('has changed since you looked').waitFor();
    await one.keyboard.press('Escape');
    await agent('next').call('save_issue', { identifier, status: 'review', handoff: 'pull/7' });

    await button(other, 'Accept').waitFor();
    await other.getByRole('slider').press('Home');
    await other.getByText('As it stood after event 1').waitFor();
    expect(await other.getByRole('button', { name: /^(Accept|Send back|Edit|Move .*|Comment)$/ }).count()).toBe(0);
    await button(other, 'Back to now').click();

    await button(one, 'Send back').click();
    await one.getByLabel('What must the author change?').fill('Add a test');
    await button(other, 'Accept').click();
    await statusIs(other, 'Done');
    await other.locator('.move:focus').waitFor();
    await button(dialog(one), 'Move').click();
    await one.getByRole('alert').getByText('it is now done. Nothing was done.').waitFor();
    expect(await one.getByLabel('What must the author change?').inputValue()).toBe('Add a test');
    expect((await issueOf(owner, identifier)).status).toBe('done');
  });

  test('a page that was not loaded before the server stopped opens once it is back', async () => {
    const { owner, file } = await site.server.project();
    await file({ title: 'Still here' });
    const page = await site.open(owner, 'board');
    page.expectsFailedRequests = true;
    await page.getByText('Still here').waitFor();
    await site.server.stop();
    await page.getByText('Still here').click();
    await page.getByText('It opens by itself once the server is back.').waitFor();
    await page.getByText('The connection is lost').waitFor();
    site.server = await site.server.machine.serve(['--port', site.server.port]);
    await page.getByRole('heading', { name: 'Still here' }).waitFor();
  });
});
