import { Module } from '@nestjs/common';
import { endPreview, showPreview } from '#domain/previews/previews';
import { handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';

const bindings = [inProject('show_preview', showPreview), inProject('end_preview', endPreview)];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class PreviewsModule {
  static readonly bindings = bindings;
}
