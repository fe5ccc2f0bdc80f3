import { Module } from '@nestjs/common';
import { openHandoverOf } from '#domain/review/open-handover';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { getDiff, uploadDiff } from './diffs.js';
import { dashLanding } from './landing-view.js';

const bindings = [
  inProject('get_handover', (context, { identifier }) => ({
    handover: openHandoverOf(context, context.project.node(identifier).issue),
  })),
  bind('upload_diff', Decisions, uploadDiff),
  bind('get_diff', Decisions, getDiff),
  bind('dash_landing', Decisions, dashLanding),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class ReviewModule {
  static readonly bindings = bindings;
}
