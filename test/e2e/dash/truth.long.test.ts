import { expect, test } from '@jest/globals';
import { withClockSkew } from '../../faults/fleet.js';
import { describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings, signIn } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';
import { newMachine } from '../../support/end-to-end.js';

const minuteMs = 60_000;
const identifiersIn = (within) => within.locator('.issue-link .identifier').allTextContents();
/** Without the marks that isolate a quotation's direction of writing. */
const textsOf = async (rows) =>
  (await rows.allInnerTexts()).map((text) =>
    text
      .replace(/[\u2068\u2069]/g, '')
      .replace(/\s+/g, ' ')
      .trim(),
  );

describeInBrowser('what the Dash says is so', (site) => {
  test("the Queue's numbers are what next_issue then hands out, under overlap, lanes and reviewLimit", async () => {
    const { owner, agent, file, prefix } = await site.server.project({ reviewLimit: 1 });
    await owner.call('add_member', { name: 'guest' });
    const { key } = await owner.call('create_key', { member: 'guest', project: prefix });
    const guests = (session) => new Api(owner.url, key, { 'dibs-session': session });
    const flying = await file({ touches: ['api/'] });
    const review = await file({ title: 'Check the totals' });
    await agent('holder').call('claim_issue', { identifier: flying });
    await agent('author').call('claim_issue', { identifier: review });
    await agent('author').call('save_issue', { identifier: review, status: 'review', handoff: 'Look' });
    const overlapping = await file({ priority: 'urgent', touches: ['api/pay.ts'] });
    const inLane = await file({ priority: 'urgent', assignee: 'owner' });
    const first = await file({ priority: 'high', touches: ['web/'] });
    const rival = await file({ touches: ['web/footer.css'] });
    const last = await file({ title: 'Polish the footer', priority: 'low' });

    const page = await site.open(owner, 'queue');
    const reasonOf = (member, identifier) =>
      region(page, `Not offered to ${member}'s agents`)
        .getByRole('listitem')
        .filter({ has: page.locator('.identifier', { hasText: identifier }) })
        .innerText();
    expect(await reasonOf('owner', review)).toContain('owner submitted it');
    expect(await reasonOf('owner', last)).toContain('Fresh work is paused');
    expect(await page.locator('.place').allTextContents()).not.toContain('1');
    expect((await agent('idle').call('next_issue')).issue).toBeNull();

    await page.getByLabel('Whose agents').selectOption('guest');
    const next = region(page, "Next for guest's agents");
    await next.waitFor();
    const promised = await identifiersIn(next);
    expect(promised).toEqual([review, first, last]);
    expect(await next.locator('.place').allTextContents()).toEqual(['1', '2', '3']);
    expect(await reasonOf('guest', overlapping)).toContain(`of ${flying}, which is in flight`);
    expect(await reasonOf('guest', rival)).toContain(`of ${first}, which is handed out first`);
    expect(await reasonOf('guest', inLane)).toContain("It is in owner's lane");
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByLabel('Search').fill('polish');
    await next.getByText('Check the totals').waitFor({ state: 'detached' });
    expect(await next.locator('.place').allTextContents()).toEqual(['3']);

    const pulled = [];
    for (let pull = 0; pull <= promised.length; pull++)
      pulled.push((await guests(`agent-${pull}`).call('next_issue')).issue?.identifier);
    expect(pulled).toEqual([...promised, undefined]);
  });

  test('filters find a part of a label, an imported id, a repository and a wait', async () => {
    const { owner, agent, file, prefix } = await site.server.project();
    const issues = [
      { key: 'k', id: 'bd-A7f', title: 'Old work', status: 'done', priority: 'low', body: '', work: true },
    ];
    await owner.call('import_issues', { importId: 'old', format: 'beads', issues });
    await owner.call('import_finish', { importId: 'old' });
    await owner.call('save_issue', { identifier: `${prefix}-1`, title: 'Renamed since' });
    const web = await file({ labels: ['web'], repository: 'site' });
    const hooks = await file({ labels: ['Webhooks'], repository: 'api' });
    const parked = await file({ status: 'blocked', note: 'Later' });
    const asked = await file();
    await agent('one').call('claim_issue', { identifier: asked });
    await agent('one').call('ask_person', { identifier: asked, question: 'Which one?' });

    const page = await site.open(owner, 'queue');
    const shownAfter = async (change, heading) => {
      await Promise.all([page.waitForResponse(/dash_queue/), change()]);
      await page.locator('.section-head', { hasText: heading }).waitFor();
      return identifiersIn(page);
    };
    const label = page.getByLabel('Label', { exact: true });
    await page.locator('#known-labels [value=Webhooks]').waitFor({ state: 'attached' });
    expect(await shownAfter(() => label.fill('HOOK'), /agents1$/)).toEqual([hooks]);
    expect(await shownAfter(() => label.fill('we'), /agents2$/)).toEqual([web, hooks]);
    expect(await shownAfter(() => label.fill('web'), /agents1$/)).toEqual([web]);
    await shownAfter(() => label.fill(''), 'Waiting2');
    const repository = page.getByLabel('Repository');
    expect(await shownAfter(() => repository.selectOption('api'), /agents in api1$/)).toEqual([hooks]);
    await shownAfter(() => repository.selectOption(''), 'Waiting2');
    const wait = page.getByLabel('Waits for');
    expect(await shownAfter(() => wait.selectOption('answer'), 'Waiting1')).toEqual([asked]);
    await shownAfter(() => wait.selectOption(''), 'Waiting2');
    expect(await shownAfter(() => page.getByLabel('Search').fill('BD-a7f'), 'Closed1')).toEqual([`${prefix}-1`]);
    const { blocked } = (await owner.call('dash_board', { waitingFor: 'person' })).columns;
    expect(blocked.issues.map(({ identifier }) => identifier)).toEqual([parked]);
  });

  test('Agents says who lapsed and who took over, by names that differ only at their start', async () => {
    const { owner, agent, file } = await site.server.project({ leaseSeconds: 1 });
    const identifier = await file();
    const page = await site.open(owner);
    await agent('frontend-refactoring-worker-session').with({ 'dibs-runtime': 'codex' }).call('next_issue');
    const lapses = region(page, 'Lapsed in the last 24 hours');
    await lapses.getByText('Nobody has taken over yet.').waitFor();

    await owner.call('change_settings', { leaseSeconds: 600 });
    await agent('backend-refactoring-worker-session').with({ 'dibs-runtime': 'claude-code' }).call('next_issue');
    await lapses.getByText('took over').waitFor();
    await page.getByRole('article', { name: 'Session backend-refactoring-worker-session' }).waitFor();
    expect(await identifiersIn(lapses)).toEqual([identifier]);
    expect(await lapses.innerText()).toMatch(
      /frontend-refactoring-worker-session \(owner, Codex\) lapsed .*backend-refactoring-worker-session \(owner, Claude Code\) took over/,
    );
    expect(await seriousFindings(page)).toEqual([]);
  });

  test('an auditor follows an issue, the settings, and the members and keys, in sentences', async () => {
    const { owner, agent, file, prefix } = await site.server.project({ leaseSeconds: 600 });
    const identifier = await file({ title: 'Retry', labels: ['api'], body: 'Twice.' });
    await owner.call('save_issue', {
      identifier,
      title: 'Retry webhooks',
      labels: ['api', 'bug'],
      body: 'Three times.',
    });
    const codex = agent('one').with({ 'dibs-runtime': 'codex' });
    await codex.call('claim_issue', { identifier });
    await Promise.all(Array.from({ length: 260 }, () => codex.call('heartbeat')));
    await codex.call('save_comment', { identifier, body: 'It says "no".\nTwice.' });
    await codex.call('save_issue', { identifier, status: 'canceled', note: 'Moot' });
    await owner.call('change_settings', { leaseSeconds: 900 });
    await owner.call('add_member', { name: 'audit', role: 'auditor' });
    const { key } = await owner.call('create_key', { member: 'audit', kind: 'person' });
    const spare = await owner.call('create_key', { project: prefix });
    await owner.call('revoke_key', { id: spare.id });

    const page = await site.open(new Api(owner.url, key, owner.headers), `issues/${identifier}`);
    const history = region(page, 'History');
    await history.getByText('Closed as canceled').waitFor();
    expect(await textsOf(history.locator('.what'))).toEqual([
      'Created: “Retry”',
      expect.stringMatching(
        /^Edited it:(?=.*title from Retry to Retry webhooks)(?=.*labels from api to api, bug)(?=.*description from Twice. to Three times.)/,
      ),
      expect.stringMatching(/^Claimed: asked for by name/),
      expect.stringMatching(/^260 heartbeats since /),
      'Commented: “It says "no". Twice.”',
      'Closed as canceled: “Moot”',
    ]);
    expect(await textsOf(history.locator('.by'))).toEqual([
      'owner',
      'owner',
      ...Array(3).fill("owner's agent Codex one"),
    ]);
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByRole('link', { name: 'Activity' }).click();
    const log = region(page, 'Log');
    await log.getByText('260 heartbeats').waitFor();
    expect((await textsOf(log.locator('.what')))[0]).toBe('Changed the settings: leaseSeconds from 600 to 900');
    await page.getByLabel('Type').selectOption('LeaseRenewed');
    await log.getByText('Renewed the lease').nth(49).waitFor();
    await page.getByLabel('Which log').selectOption('directory');
    await log.getByText('Added audit as auditor').waitFor();
    await log.getByText(`Revoked the key ${spare.id}, owner's agent key`).waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    const positions = [];
    for (let cursor; cursor !== null;) {
      const answer = await owner.call('dash_log', { identifier, limit: 1, cursor });
      positions.push(answer.entries[0].revision);
      cursor = answer.nextCursor;
    }
    expect(positions).toEqual([265, 264, 263, 3, 2, 1]);
  });

  test('Activity equals a worked case: seven days with a change of clocks, the same Usage, 92 minutes, and the To minute', async () => {
    // Berlin's clocks go forward on 30 March 2031, so these seven days are an hour short.
    const firstMidnight = Date.parse('2031-03-27T00:00:00+01:00');
    const machine = newMachine();
    let server;
    const restartAt = async (at) => {
      await server?.stop();
      server = await machine.serve([], withClockSkew(at - Date.now()));
    };

    await restartAt(firstMidnight - 30 * minuteMs);
    const project = await server.project({ leaseSeconds: 4 * 3600 });
    const owner = () => project.owner.at(server);
    const codex = () => project.agent('one').with({ 'dibs-runtime': 'codex' }).at(server);
    const start = async (title) => {
      await owner().call('save_issue', { title });
      return (await codex().call('next_issue')).issue.identifier;
    };
    await codex().call('save_issue', { identifier: await start('The evening before'), status: 'done' });
    await restartAt(firstMidnight + 60 * minuteMs);
    const identifier = await start('In the range');
    await restartAt(firstMidnight + 152 * minuteMs);
    await codex().call('save_issue', { identifier, status: 'done', note: 'At 02:32' });
    await restartAt(Date.parse('2031-04-02T00:30:00+02:00'));
    await owner().call('save_issue', { title: 'Just after midnight' });

    const page = await site.page({ timezoneId: 'Europe/Berlin' });
    await signIn(page, owner(), 'activity?days=7');
    const chart = (name) => page.getByRole('figure', { name, exact: true });
    const totalOf = (name) => chart(name).locator('strong').innerText();
    await chart('Filed').getByRole('img', { name: 'Mar 27: 1, Apr 2: 1', exact: true }).waitFor();
    expect([await totalOf('Completed'), await totalOf('Filed'), await totalOf('Mean time in work')]).toEqual([
      '1',
      '2',
      '1 h 32 min',
    ]);
    expect(await chart('Completed').locator('.bars > span').count()).toBe(7);
    await region(page, 'Usage').getByRole('row', { name: 'owner Codex 1 1 0' }).waitFor();

    const minute = '2031-03-27T02:32';
    await page.getByLabel('To', { exact: true }).fill(minute);
    await page.waitForURL(/until=/);
    await page.getByLabel('From', { exact: true }).fill(minute);
    await region(page, 'Log').getByText('In the range').waitFor({ state: 'detached' });
    await region(page, 'Log').getByText('At 02:32').waitFor();
  });

  test('the graph shows a backlog whole, folds epics, names shared files, narrows, and is the same after Back', async () => {
    const { owner, agent, file } = await site.server.project();
    const first = await file({ touches: ['api/'] });
    const epic = await file({ blockedBy: [first] });
    const child = await file({ parent: epic });
    const waiting = await file({ blockedBy: [child], touches: ['api/pay.ts'] });
    const last = await file({ title: 'Open the shop', blockedBy: [waiting] });
    // Five strands of four, each with a line that skips a layer.
    const strands = [];
    for (let index = 0; index < 20; index++) {
      const above = [strands[index - 5] ?? first, index >= 15 ? strands[(index + 1) % 5] : first];
      strands.push(await file({ blockedBy: [...new Set(above)] }));
    }
    const alone = await file();
    await agent('one').call('claim_issue', { identifier: first });

    const page = await signIn(await site.page({ viewport: { width: 1280, height: 800 } }), owner, 'graph');
    const card = (identifier) => page.locator(`.react-flow__node[data-id="${identifier}"]`);
    const view = () => page.locator('.react-flow__viewport').getAttribute('style');
    const survey = () =>
      page.locator('.drawing').evaluate((drawing) => {
        const holds = (box, { x, y }, inset) =>
          x > box.left + inset && x < box.right - inset && y > box.top + inset && y < box.bottom - inset;
        const boxes = [...drawing.querySelectorAll('.issue-box')].map((box) => box.getBoundingClientRect());
        const frame = drawing.getBoundingClientRect();
        const points = [...drawing.querySelectorAll('.route')].flatMap((line) =>
          Array.from({ length: line.getTotalLength() / 15 }, (_, step) =>
            line.getPointAtLength(15 * step).matrixTransform(line.getScreenCTM()),
          ),
        );
        return {
          inView: boxes.filter((box) => holds(frame, box, 0) && holds(frame, { x: box.right, y: box.bottom }, 0))
            .length,
          isLegible: boxes.every(({ height }) => height > 38),
          hasLines: points.length > 100,
          behind: points.filter((point) => boxes.some((box) => holds(box, point, 2))).length,
        };
      });
    await page.getByRole('img', { name: `${first} overlaps ${waiting} at api/pay.ts` }).waitFor();
    await page.locator('.route').first().waitFor({ state: 'attached' });
    expect(await survey()).toEqual({ inView: 24, isLegible: true, hasLines: true, behind: 0 });
    const critical = page.locator('.react-flow__node.critical');
    expect((await identifiersIn(critical)).length).toBe((await page.locator('.react-flow__edge.critical').count()) + 1);

    await page.getByRole('button', { name: `1 issue under ${epic}` }).press('Enter');
    await card(child).waitFor();
    await page.getByLabel(`${child} blocks ${waiting}`).waitFor({ state: 'attached' });
    expect((await survey()).behind).toBe(0);
    expect(await seriousFindings(page)).toEqual([]);

    for (let step = 0; step < 4; step++) await page.getByRole('button', { name: 'Zoom In' }).press('Enter');
    await card(last).getByRole('link').first().focus();
    const { y, height } = await card(last).boundingBox();
    expect(y + height).toBeLessThan(800);
    const left = await view();
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Open the shop' }).waitFor();
    await page.goBack();
    await card(child).waitFor();
    expect(await view()).toBe(left);

    await page.getByRole('link', { name: `Around ${last}` }).press('Enter');
    await page.getByText('2 issues', { exact: true }).waitFor();
    await card(last).waitFor();
    expect(await identifiersIn(page)).toEqual([waiting, last]);
    await page.getByLabel('Around an issue').fill(alone);
    await card(alone).waitFor();
  });
});
