import { Module } from '@nestjs/common';
import type { Result } from '#contract/operations';
import {
  addMember,
  createKey,
  createProject,
  listKeys,
  removeMember,
  revokeKey,
  setMemberRole,
} from '#domain/directory/administration';
import { actorOf } from '#domain/model/caller';
import { changeSettings } from '#domain/settings/settings';
import { minted } from '#engine/hashing';
import { bind, handlersOf, inDirectory, inProject } from '../calls/binding.js';
import type { Call } from '../calls/call.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';

const bindings = [
  inDirectory('create_project', createProject),
  inDirectory('list_projects', ({ directory }) => ({ projects: [...directory.projects.values()] })),
  inProject('get_settings', ({ project }) => ({ settings: project.settings })),
  inProject('change_settings', changeSettings),

  inDirectory('add_member', ({ directory, caller }, args) => addMember(directory, actorOf(caller), args)),
  inDirectory('list_members', ({ directory }) => ({ members: [...directory.members.values()] })),
  bind('set_member_role', Decisions, async (decisions, call) => {
    const result = await decisions.inDirectory(call, (context) => setMemberRole(context, call.args));
    await emptyDeadLanes(decisions);
    return result;
  }),
  bind('remove_member', Decisions, async (decisions, call) => {
    const result = await decisions.inDirectory(call, (context) => removeMember(context, call.args));
    await emptyDeadLanes(decisions);
    return result;
  }),

  bind('create_key', Decisions, mintKey),
  inDirectory('list_keys', listKeys),
  inDirectory('revoke_key', revokeKey),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class AdministrationModule {
  static readonly bindings = bindings;
}

/** The change of members is committed whatever happens here, and the engine's timer finishes what fails. */
async function emptyDeadLanes({ engine }: Decisions): Promise<void> {
  await engine.emptyDeadLanes().catch((error: unknown) => engine.emit('trouble', error));
}

async function mintKey(decisions: Decisions, call: Call<'create_key'>): Promise<Result<'create_key'>> {
  const { info, position } = await decisions.inDirectory(call, (context) => {
    const position = context.directory.position + 1;
    return { info: createKey(context, call.args, minted(call.secrets.keyAt(position))), position };
  });
  return { ...info, key: call.secrets.keyAt(position) };
}
