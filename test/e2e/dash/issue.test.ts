import { expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';

describeInBrowser('an issue in the Dash', (site) => {
  test('is created, linked and discussed, and a refused form keeps what was typed', async () => {
    const { owner, file, prefix } = await site.server.project();
    const blocker = await file({ title: 'The blocker' });
    const page = await site.open(owner);
    await page.keyboard.press('c');
    await page.getByLabel('Title').fill('Retry webhooks');
    await page.getByLabel('Body').fill('## Plan\n\n- [x] **Back off**');
    await page.getByLabel('Blocked by').fill(`${prefix}-99`);
    await button(page, 'Create').click();
    await page.getByRole('alert').getByText(`There is no issue ${prefix}-99`).waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await page.getByLabel('Blocked by').fill(blocker);
    await button(page, 'Create').click();
    await page.getByRole('heading', { name: 'Plan' }).waitFor();
    await region(page, 'Links').getByText('The blocker').waitFor();

    await page.getByLabel('Kind of link').selectOption('blocks');
    await page.getByLabel('Issue to link').fill(blocker);
    await button(page, 'Link').click();
    await region(page, 'Links').getByRole('alert').waitFor();
    await button(page, `Unlink ${blocker}`).click();
    await page.getByText('It is ready.').waitFor();

    for (const [text, action] of [
      ['A remark', 'Comment'],
      ['A hint', 'Message its holder'],
    ]) {
      await page.getByLabel('Comment or message').fill(text);
      await button(page, action).click();
      await page.locator('.written', { hasText: text }).waitFor();
      await page.locator('textarea:placeholder-shown').waitFor();
    }
    expect(await seriousFindings(page)).toEqual([]);
    const { issue, comments } = await owner.call('get_issue', { identifier: `${prefix}-2` });
    expect([issue.title, issue.blockedBy, comments.map(({ body }) => body)]).toEqual([
      'Retry webhooks',
      [],
      ['A remark'],
    ]);
  });

  test('a pasted secret gets a warning that outlasts its form', async () => {
    const page = await site.open((await site.server.project()).owner);
    await page.keyboard.press('c');
    await page.getByLabel('Title').fill('Deploy');
    await page.getByLabel('Body').fill(`ghp_${'aB3'.repeat(12)}`);
    await button(page, 'Create').click();
    await page.getByRole('heading', { name: 'Deploy' }).waitFor();
    expect(await page.getByRole('alert').textContent()).toContain('rotate it');
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Dismiss').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });

  test('a clash shows both versions, and an edit leaves a long body whole', async () => {
    const { owner, file } = await site.server.project();
    const body = `${'A line of the body.\r\n'.repeat(3000)}The end`;
    const identifier = await file({ body, labels: ['old'] });
    const page = await site.open(owner, `issues/${identifier}`);
    await button(page, 'Edit').click();
    await page.getByLabel('Title').fill('Mine');
    await page.getByLabel('Labels').fill('');
    await owner.call('save_issue', { identifier, title: 'Theirs', priority: 'high' });
    await page.locator('h2', { hasText: 'Theirs' }).waitFor();
    expect(await page.getByLabel('Their version').textContent()).toBe('Theirs');
    expect(await page.getByLabel('Title').inputValue()).toBe('Mine');
    expect(await button(page, 'Save').count()).toBe(0);
    expect(await seriousFindings(page)).toEqual([]);

    await button(page, 'Keep mine').click();
    await button(page, 'Save').click();
    await page.getByRole('heading', { name: 'Mine' }).waitFor();
    const { issue } = await owner.call('dash_issue', { identifier });
    expect(issue).toMatchObject({ title: 'Mine', labels: [], priority: 'high', body });
  });

  test('is released by force, sent back and accepted, and its slider shows each past state', async () => {
    const { owner, agent, file } = await site.server.project();
    const identifier = await file({ title: 'First title' });
    await owner.call('save_issue', { identifier, title: 'Second title' });
    const submit = async () => {
      await agent('author').call('claim_issue', { identifier });
      await agent('author').call('save_issue', { identifier, status: 'review', handoff: 'pull/7' });
    };
    await agent('stuck').call('claim_issue', { identifier });
    const page = await site.open(owner, `issues/${identifier}`);
    const statusIs = (name) => region(page, 'Details').getByRole('img', { name }).waitFor();

    await button(page, 'Force release').click();
    await button(page, 'End the claim').click();
    await statusIs('To do');
    expect((await agent('stuck').refusal('checkpoint', { identifier, note: 'Late' })).code).toBe('CLAIM_LOST');

    await submit();
    await region(page, 'Handoff').getByText('pull/7').waitFor();
    await button(page, 'Send back').click();
    await page.getByLabel('What must the author change?').fill('Add a test');
    await button(page.getByRole('dialog'), 'Move').click();
    await region(page, 'Last checkpoint').getByText('Add a test').waitFor();
    await statusIs('To do');
    await submit();
    await button(page, 'Accept').click();
    await statusIs('Done');

    // Accepting records a claim and the closing at one and the same time.
    await page.getByRole('slider').press('ArrowLeft');
    await statusIs('In review');
    await page.getByRole('slider').press('Home');
    await page.getByRole('heading', { name: 'First title' }).waitFor();
    await region(page, 'History').getByRole('button', { name: 'Claimed' }).first().click();
    await region(page, 'Details').getByText('stuck').waitFor();
    await button(page, 'Back to now').click();
    await statusIs('Done');
  });

  test('HTML, scripts and javascript: links stay text on every page', async () => {
    const { owner, agent, file } = await site.server.project({ rules: '</textarea><script>alert(0)</script>' });
    const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>';
    const body = `${markup}\n\n[one](javascript:alert(3)) <javascript:alert(4)> [two](data:text/html,x) [fine](http://127.0.0.1:1/)\n\n![pixel](http://127.0.0.1:1/pixel.png)`;
    const identifier = await file({ title: markup, body, labels: [markup] });
    await file({ title: markup, blockedBy: [identifier], status: 'blocked', note: markup });
    const described = { 'dibs-runtime': 'claude', 'dibs-machine': markup, 'dibs-resume-id': '$(touch x)' };
    const holder = agent(markup).with(described);
    await holder.call('next_issue');
    await holder.call('checkpoint', { identifier, note: body });
    await holder.call('save_comment', { identifier, body: `${'>'.repeat(20_000)} deep` });

    const page = await site.open(owner);
    for (const path of ['agents', 'queue', 'board', 'graph', 'activity', `issues/${identifier}`]) {
      await page.goto(page.url().replace(/(\/p\/\w+\/).*/, `$1${path}`));
      await page.locator('main').getByText(markup).and(page.locator(':not(title)')).first().waitFor();
      expect(await page.locator('main :is(img, script)').count()).toBe(0);
      expect(await page.locator('main').innerText()).not.toContain('--resume');
    }
    const links = await page.locator('.markdown').first().locator('a').all();
    const targets = await Promise.all(links.map((link) => link.getAttribute('href')));
    expect(targets).toEqual(['http://127.0.0.1:1/', 'http://127.0.0.1:1/pixel.png']);
    expect(await page.locator('.markdown').first().innerText()).toContain(markup);
  });
});
