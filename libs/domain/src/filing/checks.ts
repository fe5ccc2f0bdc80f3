import { Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Likeness } from '../indexes/title-index.js';
import { isOpen } from '../model/issue.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { type DecisionContext, liveClaimsOf } from '../project/context.js';
import { identifiersOf, mentionOf } from '../project/describe.js';
import type { Project } from '../project/project.js';

/** An issue that is about to be filed. Its links name only issues that exist. */
export interface Draft {
  /** Its name in a plan. */
  ref?: string;
  title: string;
  body?: string;
  parent?: string;
  blockedBy?: string[];
  noDependency?: string;
  reviewedSimilar?: string[];
}

const maxAlikeTitles = 5;
const maxListed = 10;
const maxListedForPlan = 50;

/** docs/benchmarks.md has the rates that this threshold gives on real backlogs. */
function isLookAlike({ score, sharedWords }: Likeness): boolean {
  return score > 0.999 || (score >= 0.6 && sharedWords >= 2);
}

/**
 * Makes an agent say what new issues depend on, and look at what may be the same issue. The drafts of a plan pass
 * together: what one of them declares, links or has reviewed counts for all.
 */
export function* passFilingChecks(context: DecisionContext, drafts: Draft[]): Steps<void> {
  const { project, caller } = context;
  if (may(caller, 'overrule')) return;
  const origins = drafts.flatMap((draft) => heldAndMentioned(context, draft));
  const declared = origins.length > 0 || drafts.some(declaresDependencies);
  if (declared && !project.settings.duplicateCheck) return;

  const linked = drafts.flatMap((draft) => linkedFrom(project, draft));
  if (!declared) throw yield* dependencyRequired(context, drafts);

  const reviewed = drafts.flatMap(({ reviewedSimilar = [] }) => reviewedSimilar);
  const seen = new Set([...origins, ...linked, ...reviewed.map((one) => project.findInMemory(one))]);
  const unseen = new Map<IssueNode, Draft>();
  for (const draft of drafts) {
    const lookAlikes = project.indexes.titles.alike(draft.title).filter(isLookAlike).slice(0, maxAlikeTitles);
    for (const node of [...lookAlikes.map((likeness) => likeness.node), ...mentionedIn(project, draft)])
      if (!seen.has(node) && !unseen.has(node)) unseen.set(node, draft);
    yield;
  }
  if (unseen.size > 0) throw isPlan(drafts) ? similarToPlan(unseen) : similarToIssue([...unseen.keys()], reviewed);
}

/** The issues in an agent's hand that the draft mentions, and has no other link to: it was found while working on them. */
export function originsOf(context: DecisionContext, draft: Draft): IssueNode[] {
  if (may(context.caller, 'overrule')) return [];
  const linked = new Set(linkedFrom(context.project, draft));
  return heldAndMentioned(context, draft).filter((node) => !linked.has(node));
}

function heldAndMentioned(context: DecisionContext, draft: Draft): IssueNode[] {
  const held = liveClaimsOf(context);
  if (held.length === 0) return [];
  const mentioned = new Set(mentionedIn(context.project, draft));
  return held.filter((node) => mentioned.has(node));
}

function declaresDependencies({ blockedBy = [], noDependency = '' }: Draft): boolean {
  return blockedBy.length > 0 || noDependency.trim() !== '';
}

function isPlan(drafts: Draft[]): boolean {
  return drafts[0]!.ref !== undefined;
}

function linkedFrom(project: Project, { blockedBy = [], parent }: Draft): IssueNode[] {
  return [...blockedBy, ...(parent === undefined ? [] : [parent])].map((one) => project.node(one));
}

function mentionedIn(project: Project, { title, body = '' }: Draft): IssueNode[] {
  const identifiers = new Set(`${title}\n${body}`.match(new RegExp(`\\b${project.prefix}-\\d+\\b`, 'gi')));
  return [...identifiers]
    .flatMap((identifier) => project.findInMemory(identifier) ?? [])
    .filter((node) => isOpen(node.issue));
}

function* dependencyRequired(context: DecisionContext, drafts: Draft[]): Steps<Refusal> {
  const { project } = context;
  const alike = yield* mapInSteps(drafts, ({ title }) => project.indexes.titles.alike(title).slice(0, maxAlikeTitles));
  const candidates = new Set([
    ...drafts.flatMap((draft) => mentionedIn(project, draft)),
    ...liveClaimsOf(context),
    ...alike
      .flat()
      .sort((a, b) => b.score - a.score)
      .map(({ node }) => node),
  ]);
  const message = isPlan(drafts)
    ? 'Say what this plan depends on. Put the existing issues that must close first (see suggestions) in the ' +
      '"blockedBy" of its issues, or send "noDependency" with one line on why it can start now.'
    : 'Say what this issue depends on. Send "blockedBy" with the issues that must close first (see suggestions), or ' +
      '"noDependency" with one line on why it can start now.';
  return new Refusal('DEPENDENCY_REQUIRED', message, {
    suggestions: [...candidates].slice(0, maxListed).map(mentionOf),
  });
}

function similarToIssue(unseen: IssueNode[], reviewed: string[]): Refusal {
  const listed = unseen.slice(0, maxListed);
  const toName = [...new Set([...reviewed.slice(0, 100), ...identifiersOf(listed)])];
  return new Refusal(
    'DUPLICATE_CHECK_REQUIRED',
    'This looks like, or mentions, the open issues in "similar". If one is the same work, add to it with save_comment. ' +
      `Otherwise send this again with reviewedSimilar: ${JSON.stringify(toName)}.`,
    { similar: listed.map(mentionOf) },
  );
}

function similarToPlan(unseen: Map<IssueNode, Draft>): Refusal {
  const listed = [...unseen.keys()].slice(0, maxListedForPlan);
  return new Refusal(
    'DUPLICATE_CHECK_REQUIRED',
    'Issues of this plan look like, or mention, the open issues in "similar", where "ref" says which. If one is the ' +
      'same work, leave that ref out and link the open issue instead. Send the plan again, and add those that differ ' +
      `to reviewedSimilar: ${JSON.stringify(identifiersOf(listed))}.`,
    { similar: listed.map((node) => ({ ...mentionOf(node), ref: unseen.get(node)!.ref })) },
  );
}
