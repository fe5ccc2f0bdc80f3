import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { Engine } from '#engine/engine';
import { Secrets } from '#engine/secrets';
import { SqlViews } from '#views/sql-views';
import { AdministrationModule } from './administration/administration.module.js';
import { AuditModule } from './audit/audit.module.js';
import { type Bindings, bindingsToken, byOperation } from './calls/binding.js';
import { CallsModule } from './calls/calls.module.js';
import { ClaimsModule } from './claims/claims.module.js';
import { DashModule } from './dash/dash.module.js';
import { DeliveryModule } from './delivery/delivery.module.js';
import { ForgeModule } from './forge/forge.module.js';
import { ApiController } from './http/api.controller.js';
import { RefusalFilter } from './http/refusal.filter.js';
import { ImportsModule } from './imports/imports.module.js';
import { IssuesModule } from './issues/issues.module.js';
import { JobsModule } from './jobs/jobs.module.js';
import { McpController } from './mcp/mcp.controller.js';
import { MemoriesModule } from './memories/memories.module.js';
import { MessagesModule } from './messages/messages.module.js';
import { Metrics } from './monitoring/metrics.js';
import { MonitoringController } from './monitoring/monitoring.controller.js';
import { Readiness } from './monitoring/readiness.js';
import { NotificationsModule } from './notifications/notifications.module.js';
import { GatewayOptions } from './options.js';
import { OrgModule } from './org/org.module.js';
import { PeopleModule } from './people/people.module.js';
import { PreviewsModule } from './previews/previews.module.js';
import { QuestionsModule } from './questions/questions.module.js';
import { ReviewModule } from './review/review.module.js';

const features = [
  ClaimsModule,
  IssuesModule,
  DeliveryModule,
  ReviewModule,
  MessagesModule,
  QuestionsModule,
  MemoriesModule,
  ImportsModule,
  JobsModule,
  PreviewsModule,
  AdministrationModule,
  NotificationsModule,
  ForgeModule,
  OrgModule,
  PeopleModule,
  AuditModule,
  DashModule,
];

/** It does not compile while a row of the table of operations is bound by no feature. */
export const bindings: Bindings = byOperation(features.map((feature) => feature.bindings).flat());

@Module({
  imports: [CqrsModule.forRoot(), CallsModule, ...features],
  controllers: [ApiController, McpController, MonitoringController],
  providers: [Metrics, Readiness, { provide: APP_FILTER, useClass: RefusalFilter }],
})
export class GatewayModule {
  static on(options: GatewayOptions, engine: Engine, views: SqlViews): DynamicModule {
    const providers = [
      { provide: GatewayOptions, useValue: options },
      { provide: Engine, useValue: engine },
      { provide: Secrets, useValue: new Secrets(engine.store.records, options.secretsKey) },
      { provide: SqlViews, useValue: views },
      { provide: bindingsToken, useValue: bindings },
    ];
    return { module: GatewayModule, global: true, providers, exports: providers };
  }
}
