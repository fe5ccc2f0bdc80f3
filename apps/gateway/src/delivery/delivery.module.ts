import { Module } from '@nestjs/common';
import { approveLanding, confirmLanding, recordLanding, returnLanding } from '#domain/delivery/landings';
import { endLanding, renewLanding, startLanding } from '#domain/delivery/lease';
import { listLandings } from '#domain/delivery/merge-queue';
import { finishBatch } from '#domain/issues/finish-batch';
import { shipLanding } from '#domain/shipping/shipments';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { approveWaitingText } from '../forge/waiting-text.js';
import { readCursor } from '../results/cursor.js';
import { waitForLandings } from './wait-for-landings.js';

const bindings = [
  inProject('finish_batch', finishBatch),
  bind('approve', Decisions, (decisions, call) => {
    const { commit, textHash, decline } = call.args;
    const isOfCommit = commit !== undefined && textHash === undefined && !decline;
    return isOfCommit ? decisions.aboutIssue(call, approveLanding) : approveWaitingText(decisions, call);
  }),
  inProject('list_landings', (context, { cursor }) =>
    listLandings(context, Math.max(0, readCursor(cursor, 1)?.[0] ?? 0)),
  ),
  bind('wait_for_landings', Decisions, waitForLandings),
  bind('start_landing', Decisions, async (decisions, call) => {
    const { tokenAt, ...lease } = await decisions.inProject(call, (context) => startLanding(context, call.args));
    return { landingToken: tokenAt === null ? null : call.secrets.at(tokenAt), ...lease };
  }),
  inProject('renew_landing', renewLanding),
  inProject('end_landing', endLanding),
  inProject('record_landing', recordLanding),
  inProject('return_landing', returnLanding),
  inProject('confirm_landing', confirmLanding),
  inProject('ship_landing', shipLanding),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class DeliveryModule {
  static readonly bindings = bindings;
}
