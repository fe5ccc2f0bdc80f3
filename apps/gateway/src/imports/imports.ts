import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { finishImport, importIssues, importLinks } from '#domain/imports/imports';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class ImportIssues extends Call<'import_issues'> {}
export class ImportLinks extends Call<'import_links'> {}
export class CountImported extends Call<'count_imported'> {}
export class FinishImport extends Call<'import_finish'> {}

@CommandHandler(ImportIssues)
class ImportIssuesHandler extends Handler {
  execute(call: ImportIssues): Promise<Result<'import_issues'>> {
    return this.decisions.inProject(call, (context) => importIssues(context, call.args));
  }
}

@CommandHandler(ImportLinks)
class ImportLinksHandler extends Handler {
  execute(call: ImportLinks): Promise<Result<'import_links'>> {
    return this.decisions.inProject(call, (context) => importLinks(context, call.args));
  }
}

@CommandHandler(FinishImport)
class FinishImportHandler extends Handler {
  execute(call: FinishImport): Promise<Result<'import_finish'>> {
    return this.decisions.inProject(call, (context) => finishImport(context, call.args));
  }
}

@QueryHandler(CountImported)
class CountImportedHandler extends Handler {
  execute(call: CountImported): Promise<Result<'count_imported'>> {
    const { format, keys } = call.args;
    return this.decisions.inProject(call, ({ project }) => ({
      existing: keys.filter((key) => project.imported(format, key)).length,
    }));
  }
}

export const imports = {
  calls: {
    import_issues: ImportIssues,
    import_links: ImportLinks,
    count_imported: CountImported,
    import_finish: FinishImport,
  },
  providers: [ImportIssuesHandler, ImportLinksHandler, CountImportedHandler, FinishImportHandler],
} satisfies Capability;
