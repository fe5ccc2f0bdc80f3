import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SqliteConnection } from '#store/sqlite/connection';
import { describeOnEachStore, newMachine } from '../../support/end-to-end.js';
import { runSql } from '../../support/postgres.js';
import { busyProject } from './busy-project.js';

describeOnEachStore('verifying', ({ newStore }) => {
  /** A stopped installation, and a way to change its events or its views behind its back. */
  async function stopped() {
    const [machine, args] = [newMachine(), await newStore()];
    const server = await machine.serve(args);
    const { prefix, owner } = await busyProject(server);
    const { heads } = await owner.call('audit_verify');
    await server.stop();
    const tamper = async (statement, file = 'events.db') => {
      if (args.length > 0) await runSql(args[1], statement.replace(' events ', ' dibs_events '));
      else {
        const db = new SqliteConnection(join(machine.home, file));
        db.exec(statement);
        db.close();
      }
    };
    const failure = async (...more) => {
      const { code, stdout } = await machine.run(['audit', 'verify', '--json', ...more]);
      expect(code).toBe(1);
      return JSON.parse(stdout).problems;
    };
    return { machine, args, log: `project-${prefix}`, heads, tamper, failure };
  }

  test('one changed byte fails, with or without a server, and never replaces a sound export', async () => {
    const { machine, args, log, tamper, failure } = await stopped();
    await machine.json(['export', 'backup', ...args]);
    const sound = readFileSync(join(machine.folder, 'backup'));
    await tamper("UPDATE events SET json = replace(json, 'Retry webhooks', 'Retry webhookz')");
    const problem = { check: 'chain', log, position: 2 };
    expect(await failure(...args)).toMatchObject([problem]);

    await machine.serve(args);
    expect((await failure())[0]).toMatchObject(problem);
    expect(await machine.run(['export', 'backup', '--force'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/damaged/),
    });
    expect(readFileSync(join(machine.folder, 'backup')).equals(sound)).toBe(true);
    expect(await failure('backup.damaged')).toMatchObject([problem]);
  });

  test('a shortened log shows against a head noted earlier', async () => {
    const { args, log, heads, tamper, failure } = await stopped();
    const { position, hash } = heads.find((head) => head.log === log);
    const noted = ['--expect', `${log}:${position}:${hash}`];
    await tamper(`DELETE FROM events WHERE log = '${log}' AND position = ${position}`);
    expect(await failure(...noted, ...args)).toMatchObject([{ check: 'expected', log, position }]);
  });

  test('views that were changed fail until they are rebuilt, with or without a server', async () => {
    const { machine, args, log, tamper, failure } = await stopped();
    for (const target of [args, []]) {
      await tamper("UPDATE issues SET status = 'canceled' WHERE number = 1", 'events.db.views');
      if (target !== args) await machine.serve(args);
      expect(await failure(...target)).toMatchObject([{ check: 'views', log }]);
      await machine.json(['rebuild', ...target]);
      expect((await machine.json(['audit', 'verify', ...target])).ok).toBe(true);
    }
  });
});
