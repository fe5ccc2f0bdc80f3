import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { actorOf } from '#domain/model/caller';
import { addMember, removeMember, setMemberRole } from '#domain/directory/administration';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class AddMember extends Call<'add_member'> {}
export class SetMemberRole extends Call<'set_member_role'> {}
export class RemoveMember extends Call<'remove_member'> {}
export class ListMembers extends Call<'list_members'> {}

abstract class LaneEmptyingHandler extends Handler {
  /** The change of members is committed whatever happens here, and the engine's timer finishes what fails. */
  protected async emptyDeadLanes(): Promise<void> {
    const { engine } = this.decisions;
    await engine.emptyDeadLanes().catch((error: unknown) => engine.emit('trouble', error));
  }
}

@CommandHandler(AddMember)
class AddMemberHandler extends Handler {
  execute(call: AddMember): Promise<Result<'add_member'>> {
    return this.decisions.inDirectory(call, ({ directory, caller }) =>
      addMember(directory, actorOf(caller), call.args),
    );
  }
}

@CommandHandler(SetMemberRole)
class SetMemberRoleHandler extends LaneEmptyingHandler {
  async execute(call: SetMemberRole): Promise<Result<'set_member_role'>> {
    const result = await this.decisions.inDirectory(call, (context) => setMemberRole(context, call.args));
    await this.emptyDeadLanes();
    return result;
  }
}

@CommandHandler(RemoveMember)
class RemoveMemberHandler extends LaneEmptyingHandler {
  async execute(call: RemoveMember): Promise<Result<'remove_member'>> {
    const result = await this.decisions.inDirectory(call, (context) => removeMember(context, call.args));
    await this.emptyDeadLanes();
    return result;
  }
}

@QueryHandler(ListMembers)
class ListMembersHandler extends Handler {
  execute(call: ListMembers): Promise<Result<'list_members'>> {
    return this.decisions.inDirectory(call, ({ directory }) => ({ members: [...directory.members.values()] }));
  }
}

export const members = {
  calls: {
    add_member: AddMember,
    set_member_role: SetMemberRole,
    remove_member: RemoveMember,
    list_members: ListMembers,
  },
  providers: [AddMemberHandler, SetMemberRoleHandler, RemoveMemberHandler, ListMembersHandler],
} satisfies Capability;
