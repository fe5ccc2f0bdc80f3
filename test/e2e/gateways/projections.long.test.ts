import { expect, test } from '@jest/globals';
import { newMachine } from '../../support/end-to-end.js';
import { describeWithPostgres, runSql } from '../../support/postgres.js';
import { eventually } from './eventually.js';

describeWithPostgres('projections on two gateways', (cluster) => {
  test('one that is new fills itself though a gateway is killed meanwhile, and no list waits for it', async () => {
    const [machine, url] = [newMachine(), await cluster.createDatabase()];
    const serve = () => machine.serve(['--store', url]);
    const [one, two] = await Promise.all([serve(), serve()]);
    const { owner, file } = await one.project();
    const row = (_, key) => ({
      key: `${key}`,
      id: `${key}`,
      title: 'Old',
      status: 'done',
      priority: 'low',
      work: true,
    });
    await owner.call('import_issues', { importId: 'i', format: 'beads', issues: Array.from({ length: 600 }, row) });
    await owner.call('import_finish', { importId: 'i' });
    await owner.call('activity_stats');

    // The views as they would be before this projection existed. Its second page will wait for as long as `held` has a row.
    await runSql(
      url,
      `DELETE FROM view_positions WHERE projection = 'activity'; DELETE FROM activity; DELETE FROM issue_stays;
       CREATE TABLE held AS SELECT 1 AS held;
       CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
         WHILE NEW.number = 400 AND EXISTS (SELECT FROM held) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN NEW;
       END $$;
       CREATE TRIGGER hold BEFORE INSERT ON issue_stays FOR EACH ROW EXECUTE FUNCTION hold()`,
    );
    const filling = owner.call('activity_stats').catch(() => {});
    const isHeld = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await eventually(async () => (await runSql(url, isHeld)).length > 0);
    await file({ title: 'Mend the gutter' });
    for (const gateway of [one, two])
      expect((await owner.at(gateway).call('list_issues', { query: 'gutter' })).total).toBe(1);

    await one.stop('SIGKILL');
    await filling;
    await runSql(url, 'DELETE FROM held');
    await eventually(async () => (await owner.at(two).send('activity_stats')).status === 200);
    expect((await owner.at(two).call('activity_stats')).totals).toMatchObject({ imported: 600, created: 1 });
    expect(await machine.json(['audit', 'verify', '--store', url])).toMatchObject({ ok: true });
  });
});
