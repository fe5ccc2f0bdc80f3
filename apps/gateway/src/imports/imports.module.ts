import { Module } from '@nestjs/common';
import { finishImport, importIssues, importLinks } from '#domain/imports/imports';
import { handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';

const bindings = [
  inProject('import_issues', importIssues),
  inProject('import_links', importLinks),
  inProject('import_finish', finishImport),
  inProject('count_imported', ({ project }, { format, keys }) => ({
    existing: keys.filter((key) => project.imported(format, key)).length,
  })),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class ImportsModule {
  static readonly bindings = bindings;
}
