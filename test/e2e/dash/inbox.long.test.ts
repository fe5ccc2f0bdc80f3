import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';
import { newMachine } from '../../support/end-to-end.js';
import { Receiver } from '../../support/receiver.js';
import { SmallGitea } from '../../support/small-gitea.js';
import { nginxPath, startTlsProxy } from '../../support/tls-proxy.js';

const phone = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };
const commit = 'c0ffee'.padEnd(40, '0');
const card = (page, name) => page.getByRole('article', { name, exact: true });
const settled = (one) => one.getByText('No longer waits', { exact: true }).waitFor();
const titled = (page, title) => page.waitForFunction((wanted) => document.title === wanted, title);

/** Resolves to the sign-in key. */
async function joinAs(page, link, action) {
  await page.goto(link);
  await button(page, action).click();
  const signInKey = await page.locator('.copyable code').innerText();
  await button(page, 'Open the Dash').click();
  await page.getByText('Live', { exact: true }).waitFor();
  return signInKey;
}

async function signInWith(page, signInKey) {
  await page.getByLabel('Sign-in key').fill(signInKey);
  await button(page, 'Sign in').click();
}

describeInBrowser('the Inbox, joining and settings', (site) => {
  async function projectWithWork(settings?) {
    const project = await site.server.project({ reviewBy: 'session', ...settings });
    const author = project.agent('author');
    const work = async (title, operation, args) => {
      const identifier = await project.file({ title });
      await author.call('claim_issue', { identifier });
      await author.call(operation, { identifier, ...args });
      return identifier;
    };
    return { ...project, author, work };
  }

  test('each kind is counted, shown first, and settled with a tap on a phone', async () => {
    const { owner, prefix, work } = await projectWithWork({ delivery: 'land', mergeApproval: 'person' });
    const asked = await work('Round prices', 'ask_person', {
      question: 'Round **how**?',
      options: ['Half up', '<b>Down</b>'],
    });
    const finished = await work('Add a cart', 'save_issue', { status: 'done', commit });
    const handedOver = await work('Show the tax', 'save_issue', { status: 'review', handoff: 'On the branch', commit });
    const parked = await work('Send receipts', 'save_issue', { status: 'blocked', note: 'The mail server refuses us' });
    const gitea = await SmallGitea.start();
    await owner.call('connect_forge', gitea.connection);
    gitea.save(1, 'Add coupons', 'Ten percent off');
    await owner.call('sync_forge');

    const page = await site.page(phone);
    await page.goto((await site.server.machine.json(['dash', '--project', prefix])).url);
    await titled(page, `(5) Inbox · ${prefix}`);
    await page.getByRole('link', { name: 'Inbox 5' }).waitFor();
    const review = card(page, `Review: ${handedOver}`);
    const text = card(page, `Text to approve: ${prefix}-5`);
    await review.getByText('On the branch').waitFor();
    await text.getByText('Ten percent off').waitFor();
    expect(await review.getByRole('link', { name: 'Read the change' }).getAttribute('href')).toMatch(/-3\/review$/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(phone.viewport.width);
    expect(await seriousFindings(page)).toEqual([]);

    const approval = card(page, `Merge to approve: ${finished}`);
    const place = await approval.boundingBox();
    await button(page, '<b>Down</b>').tap();
    await settled(card(page, `Question: ${asked}`));
    expect(await approval.boundingBox()).toEqual(place);
    for (const [one, action] of [
      [approval, 'Approve'],
      [text, 'Approve text'],
      [review, 'Accept'],
      [card(page, `Merge to approve: ${handedOver}`), 'Approve'],
      [card(page, `Parked: ${parked}`), 'Resume'],
    ]) {
      await button(one, action).tap();
      await settled(one);
    }
    await titled(page, `Inbox · ${prefix}`);
    await page.getByText('Nothing needs you.').waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    const read = (identifier) => owner.call('get_issue', { identifier });
    expect((await read(asked)).feedback.at(-1).text).toBe('<b>Down</b>');
    expect((await read(parked)).issue.status).toBe('todo');
    expect((await read(`${prefix}-5`)).issue).toMatchObject({ status: 'todo', body: 'Ten percent off' });
    expect((await owner.call('list_landings')).landings).toMatchObject([
      { needsApproval: false },
      { needsApproval: false },
    ]);
    await owner.call('disconnect_forge');
    gitea.close();
  });

  test('a card that is out of date decides nothing, and work is sent back with a note', async () => {
    const { owner, author, work } = await projectWithWork();
    const identifier = await work('Show the tax', 'save_issue', { status: 'review', handoff: 'First try' });
    const page = await site.open(owner, 'inbox');
    const [first, second] = ['First try', 'Second try'].map((hasText) => page.getByRole('article').filter({ hasText }));
    await first.waitFor();
    // The tap is on its way while the work goes round once more.
    await page.route(
      '**/dash/api/save_issue',
      async (route) => {
        await owner.call('save_issue', { identifier, status: 'todo', note: 'Not yet' });
        await author.call('claim_issue', { identifier });
        await author.call('save_issue', { identifier, status: 'review', handoff: 'Second try' });
        await route.continue();
      },
      { times: 1 },
    );
    await button(first, 'Accept').click();
    await first.getByText('has changed since you looked').waitFor();
    await settled(first);
    expect(await button(first, 'Accept').isDisabled()).toBe(true);

    await button(second, 'Send back').click();
    await page.getByLabel('What must the author change?').fill('Add a test');
    await page.keyboard.press('Control+Enter');
    await settled(second);
    expect(await owner.call('get_issue', { identifier })).toMatchObject({
      issue: { status: 'todo' },
      checkpoint: { note: 'Add a test' },
    });
  });

  test("a teammate with only a browser joins, and a notification's link takes their phone through sign-in", async () => {
    const { owner, work } = await projectWithWork();
    const page = await site.open(owner, 'settings');
    await page.getByLabel('Name to invite').fill('mate');
    await button(page, 'Invite').click();
    const link = await page.locator('dialog .copyable code').innerText();
    await button(page, 'Close').click();

    const preview = await site.page();
    await preview.goto(link);
    await button(preview, 'Join as mate').waitFor();
    expect(await seriousFindings(preview)).toEqual([]);
    const signInKey = await joinAs(await site.page(), link, 'Join as mate');
    preview.expectsFailedRequests = true;
    await button(preview, 'Join as mate').click();
    await preview.getByText('wrong, used or expired').waitFor();
    for (const key of [signInKey, `sign-in ${signInKey}`])
      expect((await new Api(owner.url, key).refusal('whoami')).code).toBe('UNAUTHORIZED');
    expect(JSON.stringify(await owner.call('export_events', { log: 'directory', after: 0 }))).not.toContain(signInKey);

    await work('An older one', 'ask_person', { question: 'Which font?' });
    const receiver = await Receiver.start();
    await owner.call('add_channel', { url: receiver.url, kinds: ['question'] });
    const identifier = await work('Round prices', 'ask_person', { question: 'Round how?', options: ['Half up'] });
    const { url } = (await receiver.request(1)).json.data;
    receiver.close();
    const inHand = await site.page(phone);
    inHand.expectsFailedRequests = true;
    await inHand.goto(url);
    await signInWith(inHand, 'a guess');
    await inHand.getByText('That sign-in key is wrong').waitFor();
    await signInWith(inHand, ` ${signInKey} `);
    await inHand.getByText('Which font?').waitFor();
    expect(await inHand.getByRole('article').first().getAttribute('aria-label')).toBe(`Question: ${identifier}`);
    await button(inHand, 'Half up').tap();
    await settled(card(inHand, `Question: ${identifier}`));
    expect((await owner.call('get_issue', { identifier })).feedback.at(-1)).toMatchObject({
      text: 'Half up',
      by: 'mate',
    });

    await button(page, 'Sign-in link for mate').click();
    await joinAs(preview, await page.locator('dialog .copyable code').innerText(), 'Sign in as mate');
    await preview.getByTitle('Account').getByText('mate').waitFor();
  });

  test("an arrow key on a member's role only asks", async () => {
    const { owner } = await site.server.project();
    await owner.call('add_member', { name: 'colleague' });
    const roleNow = async () =>
      (await owner.call('list_members')).members.find(({ name }) => name === 'colleague').role;
    const page = await site.open(owner, 'settings');
    const choice = page.getByRole('combobox', { name: 'Role of colleague' });
    const question = page.getByRole('dialog', { name: 'Change the role of colleague from member to owner?' });
    await choice.press('ArrowUp');
    await question.waitFor();
    await page.keyboard.press('Enter');
    await question.waitFor({ state: 'detached' });
    expect([await roleNow(), await choice.inputValue()]).toEqual(['member', 'member']);
    await choice.press('ArrowUp');
    await button(question, 'Make owner').click();
    await question.waitFor({ state: 'detached' });
    expect(await roleNow()).toBe('owner');
  });

  test('delivery, channels and the forge are set up, and no address or credential is shown again', async () => {
    const { owner } = await site.server.project();
    const [receiver, gitea] = [await Receiver.start(), await SmallGitea.start()];
    const page = await site.open(owner, 'settings?tab=delivery');
    const answers = [];
    page.on(
      'response',
      (response) => response.url().includes('/dash/api/') && answers.push(response.text().catch(String)),
    );
    await page.getByRole('combobox', { name: /^Delivery/ }).selectOption('land');
    await button(page, 'Save settings').click();
    await page.getByText('Saved.').waitFor();
    expect((await owner.call('get_settings')).settings.delivery).toBe('land');

    await page.getByRole('link', { name: 'Notifications' }).click();
    await page.getByRole('textbox', { name: /^Address/ }).fill(`${receiver.url}/made-up-path`);
    await page.getByLabel('Reviews').uncheck();
    await button(page, 'Add channel').click();
    await page.getByText(/^whsec_/).waitFor();
    await button(page, 'Close').click();
    await page.getByRole('button', { name: /^Test ch-/ }).click();
    await page.getByText('The test arrived.').waitFor();
    expect(receiver.requests).toMatchObject([{ path: '/made-up-path' }]);
    expect((await owner.call('list_channels')).channels).toMatchObject([{ kinds: ['question', 'approval', 'held'] }]);
    expect(await page.getByRole('textbox', { name: /^Address/ }).inputValue()).toBe('');
    expect(await seriousFindings(page)).toEqual([]);
    receiver.close();

    await page.getByRole('link', { name: 'Forge' }).click();
    await button(page, 'Connect a forge').click();
    await page.getByRole('combobox', { name: 'Kind' }).selectOption('gitea');
    await page.getByRole('textbox', { name: 'Repository', exact: true }).fill(gitea.slug);
    await page.getByRole('textbox', { name: 'Address' }).fill(gitea.url);
    await page.getByLabel(/^Token/).fill('made-up-token');
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Connect').click();
    await button(page, 'Change acme/shop').click();
    expect(await page.getByLabel(/^Token/).inputValue()).toBe('');
    await page.getByRole('textbox', { name: /^Label/ }).fill('agents');
    await button(page, 'Save').click();
    await page.getByText('Those labelled “agents” come in').waitFor();

    gitea.answer = (_, response) => response.writeHead(401, { 'content-type': 'application/json' }).end('{}');
    await button(page, 'Sync now').click();
    await region(page, 'Connections').getByText('Failing').waitFor();
    await region(page, 'Connections')
      .locator('.problem')
      .getByText(/^Since /)
      .waitFor();
    const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
    expect([stored, await page.content(), ...(await Promise.all(answers))].join()).not.toMatch(/made-up-(token|path)/);
    await button(page, 'Disconnect acme/shop').click();
    await button(page.getByRole('dialog'), 'Disconnect').click();
    await page.getByText('Connect GitHub or Gitea').waitFor();
    gitea.close();
  });

  test('the org chart and memories are kept in Settings', async () => {
    const { owner, agent } = await site.server.project();
    await owner.call('add_org_role', { name: 'lead', members: ['owner'] });
    await agent('one').call('remember', { text: 'Prices are in <b>cents</b>' });
    const page = await site.open(owner, 'settings?tab=org');
    await button(page, 'Add a role').click();
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('backend');
    await page.getByLabel('Reports to').selectOption('lead');
    await page.getByRole('textbox', { name: /^Labels/ }).fill('api\n');
    await button(page, 'Save role').click();
    await card(page, 'Role backend').getByText('owner, of lead').waitFor();
    await button(page, 'Edit backend').click();
    await owner.call('edit_org_role', { name: 'backend', worker: 'fast' });
    await page.getByRole('textbox', { name: /^Labels/ }).fill('');
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Save role').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await owner.call('get_org')).roles[1]).toMatchObject({ reportsTo: 'lead', labels: [], worker: 'fast' });

    await page.getByRole('link', { name: 'Memories' }).click();
    await page.getByRole('textbox', { name: 'Fact' }).fill('Tests need a database');
    await button(page, 'Remember').click();
    const memory = (hasText) => region(page, 'Memories').getByRole('listitem').filter({ hasText });
    await memory('Tests need a database').getByRole('button', { name: /^Edit/ }).click();
    await page
      .getByRole('dialog')
      .getByRole('textbox', { name: /^Paths/ })
      .fill('test');
    await button(page.getByRole('dialog'), 'Remember').click();
    await memory('Prices are in <b>cents</b>')
      .getByRole('button', { name: /^Forget/ })
      .click();
    await button(page.getByRole('dialog'), 'Forget').click();
    await memory('Prices').waitFor({ state: 'detached' });
    expect((await owner.call('list_memories')).memories).toMatchObject([
      { text: 'Tests need a database', paths: ['test'] },
    ]);
    expect(await seriousFindings(page)).toEqual([]);
  });

  (nginxPath ? test : test.skip)(
    'behind nginx with TLS, a teammate signs in, hears of a question and answers it',
    async () => {
      // Chromium takes every name under localhost for loopback, and the gateway does not.
      const hostname = 'dibs.localhost';
      const server = await newMachine().serve(['--allow-host', hostname]);
      const { owner, prefix, file, agent } = await server.project();
      const proxy = await startTlsProxy(server, hostname);
      try {
        const { path, invitation } = await owner.call('invite_member', { name: 'remote' });
        const page = await site.page({ ignoreHTTPSErrors: true });
        await joinAs(page, proxy.url + path, 'Join as remote');
        expect(await page.context().cookies()).toMatchObject([{ domain: hostname, secure: true, httpOnly: true }]);
        await titled(page, `Agents · ${prefix}`);

        const identifier = await file();
        await agent('one').call('claim_issue', { identifier });
        await agent('one').call('ask_person', { identifier, question: 'Ship it?', options: ['Yes'] });
        // Well before the page would ask by itself, so that only the stream can have told it.
        await page.getByRole('link', { name: 'Inbox 1' }).click({ timeout: 20_000 });
        await button(page, 'Yes').click();
        await settled(page);
        expect((await owner.call('get_issue', { identifier })).feedback.at(-1)).toMatchObject({
          text: 'Yes',
          by: 'remote',
        });

        await page.goto(proxy.url + (await owner.call('create_dash_link')).path);
        await page.getByTitle('Account').getByText('owner').waitFor();
        expect(proxy.log()).toContain('POST /dash/api/answer_question');
        expect(proxy.log()).not.toContain(invitation);
        await page.context().close();
      } finally {
        await proxy.stop();
      }
    },
  );
});
