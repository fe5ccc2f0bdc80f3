import { parseArguments } from '#contract/arguments';
import type { IssueSummary } from '#contract/results';
import { offers } from '#domain/dispatch/offers';
import { finishImport, importIssues, importLinks } from '#domain/imports/imports';
import { atOnce } from '#domain/model/steps';
import { summaryOf } from '#domain/project/describe';
import { Project } from '#domain/project/project';
import type { DecisionContext } from '#domain/project/context';
import type { Backlog } from '#importers/backlog';
import { issueRequests, linkRequests } from './requests.js';

const issuesShown = 10;

/** Imports the backlog into an empty project in memory, by the server's own rules. */
export function previewImport(
  backlog: Backlog,
  prefix: string,
): { warnings: string[]; ready: number; first: IssueSummary[] } {
  const project = new Project(prefix);
  project.advanceTo(Date.now());
  const members = [...new Set(backlog.issues.flatMap(({ assignee }) => assignee ?? []))];
  const context: DecisionContext = {
    project,
    caller: { member: '', role: 'owner', keyId: '', kind: 'person', session: '', agent: {} },
    roster: {
      workers: () => members,
      isWorker: (name) => members.includes(name),
      memberNamed: (name) => name,
      keyOpens: () => false,
    },
    tokens: { hash: String, at: String },
  };
  const job = { importId: 'preview', format: backlog.format };
  const warnings: string[] = [];
  for (const issues of issueRequests(backlog)) {
    warnings.push(...atOnce(importIssues(context, parseArguments('import_issues', { ...job, issues }))).warnings);
    project.markCommitted();
  }
  for (const links of linkRequests(backlog)) {
    warnings.push(...atOnce(importLinks(context, { ...job, links })).warnings);
    project.markCommitted();
  }
  finishImport(context, job);

  const first: IssueSummary[] = [];
  for (const node of offers(context, { kind: 'any', allLanes: true }))
    if (first.push(summaryOf(project, node)) === issuesShown) break;
  return { warnings, ready: project.indexes.counts.ready, first };
}
