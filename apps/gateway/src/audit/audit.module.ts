import { Module } from '@nestjs/common';
import { emptyViews, fillViews } from '#backup/rebuild';
import { headsOf } from '#backup/stored-logs';
import { requirePermission } from '#domain/directory/access';
import { bind, handlersOf } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { clockStatus } from '../monitoring/clock.js';
import { activityStats } from './activity-stats.js';
import { auditLog } from './audit-log.js';
import { Verifications } from './verifications.js';

const eventsPerExportPage = 1000;
const anExport = 'An export holds the hashes of all keys, so it';

const bindings = [
  bind('audit_log', Decisions, auditLog),
  bind('activity_stats', Decisions, activityStats),
  bind('clock_status', Decisions, clockStatus),
  bind('audit_verify', Verifications, (verifications, call) => verifications.follow(call)),
  bind('export_heads', Decisions, async ({ engine }, { context }) => {
    requirePermission(context.caller, 'oversee', anExport);
    return { heads: await headsOf(engine.store) };
  }),
  bind('export_events', Decisions, async ({ engine }, { context, args }) => {
    requirePermission(context.caller, 'oversee', anExport);
    const page = await engine.store.read(args.log, args.after, eventsPerExportPage);
    return { events: page.map(({ json, hash }) => ({ json, hash })) };
  }),
  bind('rebuild_views', Decisions, async ({ engine, views }, { args }) => {
    const answerAt = performance.now() + args.waitSeconds * 1000;
    if (!args.resume) await emptyViews(views);
    const progress = await fillViews(engine.store, views, () => engine.isStopping || performance.now() > answerAt);
    return { finished: progress.done === progress.total, progress };
  }),
];

@Module({ imports: [CallsModule], providers: [Verifications, ...handlersOf(bindings)] })
export class AuditModule {
  static readonly bindings = bindings;
}
