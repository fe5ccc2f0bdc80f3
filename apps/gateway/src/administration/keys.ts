import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { createKey, listKeys, revokeKey } from '#domain/directory/administration';
import { minted } from '#engine/hashing';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class CreateKey extends Call<'create_key'> {}
export class ListKeys extends Call<'list_keys'> {}
export class RevokeKey extends Call<'revoke_key'> {}

@CommandHandler(CreateKey)
class CreateKeyHandler extends Handler {
  async execute(call: CreateKey): Promise<Result<'create_key'>> {
    const secrets = call.secrets;
    const { info, position } = await this.decisions.inDirectory(call, (context) => {
      const position = context.directory.position + 1;
      return { info: createKey(context, call.args, minted(secrets.keyAt(position))), position };
    });
    return { ...info, key: secrets.keyAt(position) };
  }
}

@QueryHandler(ListKeys)
class ListKeysHandler extends Handler {
  execute(call: ListKeys): Promise<Result<'list_keys'>> {
    return this.decisions.inDirectory(call, listKeys);
  }
}

@CommandHandler(RevokeKey)
class RevokeKeyHandler extends Handler {
  execute(call: RevokeKey): Promise<Result<'revoke_key'>> {
    return this.decisions.inDirectory(call, (context) => revokeKey(context, call.args));
  }
}

export const keys = {
  calls: { create_key: CreateKey, list_keys: ListKeys, revoke_key: RevokeKey },
  providers: [CreateKeyHandler, ListKeysHandler, RevokeKeyHandler],
} satisfies Capability;
