import { Module } from '@nestjs/common';
import { importLinks } from '#domain/imports/imports';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { finishInParts, importInParts } from './import-issues.js';

const bindings = [
  bind('import_issues', Decisions, importInParts),
  inProject('import_links', importLinks),
  bind('import_finish', Decisions, finishInParts),
  inProject('count_imported', ({ project }, { format, keys }) => ({
    existing: keys.filter((key) => project.hasImported(format, key)).length,
  })),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class ImportsModule {
  static readonly bindings = bindings;
}
