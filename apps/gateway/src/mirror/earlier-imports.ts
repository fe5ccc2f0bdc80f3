import { forgeFormat, mirrorLinkOf } from '#domain/mirror/events';
import { importedAs } from '#domain/mirror/matching';
import type { Imported } from '#domain/mirror/sighting';
import { issueStream } from '#domain/model/events';
import type { Issue } from '#domain/model/issue';
import type { IssueEvent } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import type { MirrorContext } from '#domain/mirror/context';
import type { ForgeIssue } from '#forge/port';
import { importKeysOf } from '#importers/formats/github-issue';
import type { MirrorRound } from './mirror-round.js';

const eventsPerRead = 100;

/** Finds the issue that `dibs import` made of a forge issue. */
export class EarlierImports {
  private byNumber: Map<string, string[]> | undefined;

  constructor(private readonly mirror: MirrorRound) {}

  /** The one with its key, or else those that have only its number, because their file had no address or time. */
  candidates(context: MirrorContext, seen: ForgeIssue): { issues: Issue[]; isSure: boolean } {
    const keyed = importedAs(context, importKeysOf(seen));
    if (keyed || !this.mirror.progress.isFirstRead) return { issues: keyed ? [keyed.issue] : [], isSure: true };
    this.byNumber ??= numbered(context);
    const issues = (this.byNumber.get(String(seen.number)) ?? []).map((each) => context.project.node(each).issue);
    return { issues: issues.filter((issue) => !mirrorLinkOf(issue)), isSure: false };
  }

  async choose(
    seen: ForgeIssue,
    { issues, isSure }: { issues: Issue[]; isSure: boolean },
  ): Promise<{ issue: Issue; imported: Imported } | undefined> {
    for (const issue of issues) {
      const imported = await this.asImported(issue.identifier);
      if (isSure || imported.title === seen.title.trim()) return { issue, imported };
    }
    return undefined;
  }

  /** One command made the issue, its comments and its closing. */
  private async asImported(identifier: string): Promise<Imported> {
    const { store, log } = this.mirror.round;
    const imported: Imported = { identifier, title: '', body: '', labels: [], closed: false, comments: [] };
    let importCommand: string | undefined;
    for (let revision = 0; ;) {
      const page = await store.readStream(log, issueStream(identifier), revision, eventsPerRead);
      for (const { json } of page) {
        const event = deserialize<IssueEvent>(json);
        if (event.commandId !== (importCommand ??= event.commandId)) return imported;
        if (event.type === 'IssueCreated') {
          const { title, body = '', labels = [] } = event.data;
          Object.assign(imported, { title, body, labels });
        } else if (event.type === 'CommentAdded') imported.comments.push(event.data.body);
        else if (event.type === 'IssueClosed') imported.closed = true;
      }
      if (page.length === 0) return imported;
      revision += page.length;
    }
  }
}

function numbered({ project }: MirrorContext): Map<string, string[]> {
  const byNumber = new Map<string, string[]>();
  for (const { issue } of project.allImported(forgeFormat)) {
    if (!issue.source || mirrorLinkOf(issue)) continue;
    byNumber.set(issue.source.id, [...(byNumber.get(issue.source.id) ?? []), issue.identifier]);
  }
  return byNumber;
}
