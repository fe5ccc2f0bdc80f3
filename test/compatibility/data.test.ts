import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { directoryEvents } from '#domain/directory/events';
import { projectEventTypes } from '#domain/project/catalogue';
import { Api } from '../support/dibs.js';
import { newMachine } from '../support/end-to-end.js';
import { describeWithPostgres, runSql } from '../support/postgres.js';
import { answersOf, newRepository, otherAnswersOf, repositoryMark } from './installation.js';

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url));

// As libs/domain declared them in release 0.1.0. Later types belong to later fixtures.
const releasedEventTypes = `
  CheckpointRecorded ClaimRebound CommentAdded DashLinkCreated DashSignedIn DashSignedOut GateRecorded HoldPlaced
  ImportChanged ImportFinished InvitationRevoked IssueClaimed IssueClosed IssueCreated IssueEdited IssueParked
  IssueReleased IssueReopened IssueSentBack IssueSubmitted IssueUnparked JobStarted JobSteered JobStopRequested
  KeyCreated KeyRevoked LaneReturned LeaseExpired LeaseRenewed LinkAdded LinkRemoved LoginDenied LoginRequested
  MemberAdded MemberInvited MemberRemoved MemberRoleChanged MessageSent MessagesRead OverlapNoticed ProjectCreated
  SettingsChanged WorktreeReported`
  .trim()
  .split(/\s+/);

const addedInFormat2 = `
  ChannelAdded ChannelRemoved IssueLanded LanderEnded LanderRenewed LanderStarted LandingApproved LandingRequested
  LandingReturned LandingTried MemoryAdded MemoryForgotten QuestionAnswered QuestionAsked`
  .trim()
  .split(/\s+/);

// The export's heads are those that every form of the fixture is verified against, so all hold these events.
test.each([
  ['format-1-every-event', releasedEventTypes],
  ['format-2', [...releasedEventTypes, ...addedInFormat2].sort()],
  ['format-3', Object.keys({ ...projectEventTypes, ...directoryEvents }).sort()],
])('%s holds every type of event of its time', (format, expected) => {
  const lines = readFileSync(join(fixtures, format, 'export.jsonl'), 'utf8')
    .trim()
    .split('\n');
  const types = new Set(lines.flatMap((line) => JSON.parse(line).event?.type ?? []));
  expect([...types].sort()).toEqual(expected);
});

describe.each(readdirSync(fixtures).filter((name) => name.startsWith('format-')))('data in %s', (format) => {
  const read = (name) => readFileSync(join(fixtures, format, name));
  const expected = JSON.parse(read('expected.json').toString());

  /** `fill` puts the data in place, and resolves to the arguments that serve it. */
  async function expectToOpenWhole(fill, { withLocalFiles = false } = {}) {
    const machine = newMachine();
    const repository = newRepository(machine);
    mkdirSync(machine.home);
    for (const name of ['keystore.json', 'runner.json'].filter((file) => existsSync(join(fixtures, format, file))))
      writeFileSync(join(machine.home, name), read(name).toString().replaceAll(repositoryMark, repository));
    const server = await machine.serve((await fill(machine)) ?? []);

    const owner = new Api(server.url, server.ownerKey, { 'dibs-project': 'ACME' });
    expect(await answersOf(owner)).toMatchObject(expected.answers);
    if (expected.otherAnswers)
      expect(await otherAnswersOf(server, expected.otherProjects)).toMatchObject(expected.otherAnswers);
    const noted = expected.heads
      .filter(({ hash }) => hash)
      .map(({ log, position, hash }) => `${log}:${position}:${hash}`);
    const verified = await new Api(server.url, server.ownerKey).call('audit_verify', { expect: noted });
    expect(verified).toMatchObject({ ok: true, problems: [] });
    expect(await machine.json(['whoami'], { cwd: repository })).toMatchObject({ project: 'ACME' });

    const { key, identifier, claimToken } = expected.claim;
    const holder = new Api(server.url, key, { 'dibs-session': 'holder' });
    expect((await holder.call('read_messages')).messages).toMatchObject([{ body: 'Call it retry_count.' }]);
    const closed = await holder.call('save_issue', { identifier, claimToken, status: 'done' });
    expect(closed.unblocked).toEqual(['ACME-4']);
    if (withLocalFiles && expected.local) await expectLocalFilesToWork(machine, repository, owner);
    await server.stop();
  }

  async function expectLocalFilesToWork(machine, cwd: string, owner) {
    const { claimed, runIn } = expected.local;
    // Without its stored token, the command line could not write to the claim.
    await machine.json(['checkpoint', 'Going on', '--issue', claimed], { cwd });
    expect((await owner.call('get_issue', { identifier: claimed })).checkpoint.note).toBe('Going on');

    // Without runner.json, the runner would make a new key, and warn that it has no test command.
    const landing = await machine.run(['land', '--project', runIn, '--json'], { cwd });
    expect(landing).toMatchObject({ code: 3, stderr: '' });
    expect((await owner.call('list_keys')).keys).toHaveLength(expected.answers.keys.length);
  }

  test('its data folder opens whole, and work goes on', () =>
    expectToOpenWhole(
      (machine) => {
        for (const name of ['events.db', 'events.db.views'])
          writeFileSync(join(machine.home, name), gunzipSync(read(`${name}.gz`)));
      },
      { withLocalFiles: true },
    ));

  test('its export restores whole, and work goes on', () =>
    expectToOpenWhole(
      async (machine) => void (await machine.json(['restore', join(fixtures, format, 'export.jsonl')])),
    ));

  describeWithPostgres('on PostgreSQL', (cluster) => {
    test('its database opens whole, and work goes on', () =>
      expectToOpenWhole(async () => {
        const url = await cluster.createDatabase();
        await runSql(url, gunzipSync(read('postgres.sql.gz')).toString());
        return ['--store', url];
      }));
  });
});
