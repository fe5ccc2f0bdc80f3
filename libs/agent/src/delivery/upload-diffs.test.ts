import { expect, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { commit, git, localRepository } from '../../../workspace/src/testing/sandbox.js';
import { uploadDiffs } from './upload-diffs.js';

test("uploads only its author's handover, and no failure is more than a warning", async () => {
  const repository = await localRepository();
  git(repository.root, 'checkout', '-b', 'acme-1/fix');
  const handover = { commit: commit(repository.root, { 'b.txt': 'b\n' }).slice(0, 8), isOwn: true };
  const attempt = async (answers = {}) => {
    const sent = [];
    const call = async (name, input) => {
      const answer = { get_handover: { handover }, ...answers }[name];
      if (answer instanceof Error) throw answer;
      if (name === 'upload_diff') sent.push(input.commit);
      return answer;
    };
    const warnings = await uploadDiffs({ client: { call }, repository }, [{ identifier: 'ACME-1', status: 'review' }]);
    return [...sent, ...warnings];
  };
  expect(await attempt()).toEqual([handover.commit]);
  expect(await attempt({ get_handover: { handover: { ...handover, isOwn: false } } })).toEqual([]);
  expect(await attempt({ get_handover: new Refusal('NOT_FOUND', 'There is no operation "get_handover".') })).toEqual(
    [],
  );
  expect(await attempt({ upload_diff: new Refusal('UNAVAILABLE', 'The disk is full.') })).toEqual([
    'ACME-1 is handed over, but the Dash will not show its diff. The disk is full.',
  ]);
  git(repository.root, 'config', 'dibs.uploadDiffs', 'no');
  expect(await attempt()).toEqual([]);
});
