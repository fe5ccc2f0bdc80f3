import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Likeness } from '../indexes/title-index.js';
import { isOpen } from '../model/issue.js';
import { type DecisionContext, liveClaimsOf } from '../project/context.js';
import { identifiersOf, mentionOf } from '../project/describe.js';
import type { Project } from '../project/project.js';

const maxAlikeTitles = 5;
const maxListed = 10;

/** docs/benchmarks.md has the rates that this threshold gives on real backlogs. */
function isLookAlike({ score, sharedWords }: Likeness): boolean {
  return score > 0.999 || (score >= 0.6 && sharedWords >= 2);
}

/** Makes an agent say what a new issue depends on, and look at what may be the same issue. */
export function passFilingChecks(context: DecisionContext, title: string, args: Arguments<'save_issue'>): void {
  const { project, caller } = context;
  const declared = args.blockedBy !== undefined || (args.noDependency?.trim() ?? '') !== '';
  if (may(caller, 'overrule') || (declared && !project.settings.duplicateCheck)) return;

  const linked = [...(args.blockedBy ?? []), ...(args.parent === undefined ? [] : [args.parent])].map((one) =>
    project.node(one),
  );
  const seen = new Set([...linked, ...(args.reviewedSimilar ?? []).map((one) => project.find(one))]);
  const alike = project.indexes.titles.alike(title);
  const mentioned = mentionedIn(project, `${title}\n${args.body ?? ''}`);

  if (!declared) {
    const candidates = new Set([
      ...mentioned,
      ...liveClaimsOf(context),
      ...alike.slice(0, maxAlikeTitles).map(({ node }) => node),
    ]);
    throw new Refusal(
      'DEPENDENCY_REQUIRED',
      'Say what this issue depends on. Send "blockedBy" with the issues that must close first (see suggestions), or ' +
        '"noDependency" with one line on why it can start now.',
      { suggestions: [...candidates].slice(0, maxListed).map(mentionOf) },
    );
  }

  const lookAlikes = alike
    .filter(isLookAlike)
    .slice(0, maxAlikeTitles)
    .map(({ node }) => node);
  const unseen = [...new Set([...lookAlikes, ...mentioned])].filter((node) => !seen.has(node)).slice(0, maxListed);
  if (unseen.length === 0) return;
  const toName = [...new Set([...(args.reviewedSimilar ?? []).slice(0, 100), ...identifiersOf(unseen)])];
  throw new Refusal(
    'DUPLICATE_CHECK_REQUIRED',
    'This looks like, or mentions, the open issues in "similar". If one is the same work, add to it with save_comment. ' +
      `Otherwise send this again with reviewedSimilar: ${JSON.stringify(toName)}.`,
    { similar: unseen.map(mentionOf) },
  );
}

function mentionedIn(project: Project, text: string): IssueNode[] {
  const identifiers = new Set(text.match(new RegExp(`\\b${project.prefix}-\\d+\\b`, 'gi')));
  return [...identifiers].flatMap((identifier) => project.find(identifier) ?? []).filter((node) => isOpen(node.issue));
}
