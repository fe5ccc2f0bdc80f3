import { nearest } from '#contract/arguments';
import { limits } from '#contract/limits';
import type { Arguments, Result } from '#contract/operations';
import type { PlannedIssue } from '#contract/operations/plans';
import { quoted, Refusal } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { type Draft, passFilingChecks } from '../filing/checks.js';
import { regionOfNewIssues } from '../indexes/cycles.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isSteps, type Steps } from '../model/steps.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { addBlockers, setParent } from './links.js';
import { recordNewIssue, sentFields } from './new-issue.js';

/** Files issues that name each other by ref. A refusal takes back every event, so all are filed or none. */
export function* savePlan(context: DecisionContext, args: Arguments<'save_plan'>): Steps<Result<'save_plan'>> {
  const { project } = context;
  const { issues } = args;
  const refs = refsOf(project, issues);
  requireFewLinks(issues);
  const filed = new Map<string, IssueNode>();
  function* forEachIssue<Answer>(
    work: (issue: PlannedIssue, index: number) => Answer | Steps<Answer>,
  ): Steps<Answer[]> {
    const answers: Answer[] = [];
    for (const [index, issue] of issues.entries()) {
      try {
        const answer = work(issue, index);
        answers.push(isSteps(answer) ? yield* answer : answer);
      } catch (error) {
        throw error instanceof Refusal ? inPlansWords(error, issue.ref, filed) : error;
      }
      yield;
    }
    return answers;
  }

  // Before any is recorded, so that the plan's own issues are neither look-alikes nor named by a guessed identifier.
  const fields = yield* forEachIssue((issue) => sentFields(context, issue));
  const drafts = yield* forEachIssue((issue) => draftOf(project, issue, refs, args.noDependency));
  const [first, ...others] = drafts as [Draft, ...Draft[]];
  const reviewedSimilar = [...(args.reviewedSimilar ?? []), ...(first.reviewedSimilar ?? [])];
  yield* passFilingChecks(context, [{ ...first, reviewedSimilar }, ...others]);

  yield* forEachIssue(({ ref }, index) => filed.set(ref, recordNewIssue(context, drafts[index]!, fields[index]!)));
  const named = (name: string): IssueNode => filed.get(name.trim()) ?? project.node(name);
  const parents = drafts.flatMap(({ parent }) => (parent === undefined ? [] : named(parent)));
  const blockers = drafts.flatMap(({ blockedBy = [] }) => blockedBy.map(named));
  const region = regionOfNewIssues([...filed.values()], parents, blockers);
  yield* forEachIssue(({ ref, parent, blockedBy = [] }) => {
    if (parent !== undefined) setParent(context, named(ref), named(parent), region);
    return addBlockers(context, named(ref), blockedBy.map(named), region);
  });
  return { issues: issues.map(({ ref }) => ({ ref, identifier: named(ref).issue.identifier })) };
}

function refsOf(project: Project, issues: PlannedIssue[]): Set<string> {
  const refs = new Set<string>();
  for (const { ref } of issues) {
    const refuse = (cause: string): Refusal => new Refusal('INVALID', `The ref ${quoted(ref)} ${cause}`, { ref });
    if (refs.has(ref)) throw refuse('is used twice. Give each issue of the plan its own.');
    if (parseIdentifier(ref)?.prefix === project.prefix)
      throw refuse('looks like an identifier. Use a word such as "schema": Dibs gives out the identifiers.');
    refs.add(ref);
  }
  return refs;
}

function requireFewLinks(issues: PlannedIssue[]): void {
  let links = 0;
  const over = issues.find(({ blockedBy = [] }) => (links += blockedBy.length) > limits.links);
  if (!over) return;
  const message = `At ${quoted(over.ref)}, the plan passes the limit of ${limits.links} blockers in all. Block a parent instead of each child.`;
  throw new Refusal('TOO_LARGE', message, { ref: over.ref });
}

/** The issue as the filing checks see it: without its links inside the plan. */
function draftOf(project: Project, issue: PlannedIssue, refs: Set<string>, noDependency: string | undefined): Draft {
  const exists = (name: string): boolean => {
    if (refs.has(name.trim())) return false;
    if (project.find(name)) return true;
    throw new Refusal(
      parseIdentifier(name) ? 'NOT_FOUND' : 'INVALID',
      `${quoted(name)} is neither a ref of this plan nor an issue of ${project.prefix}. ` +
        `Did you mean ${quoted(nearest(name, [...refs]))}?`,
    );
  };
  return {
    ...issue,
    parent: issue.parent !== undefined && exists(issue.parent) ? issue.parent : undefined,
    blockedBy: issue.blockedBy?.filter(exists),
    noDependency: issue.noDependency ?? noDependency,
  };
}

/** The identifiers that the plan's issues had are taken back with them, so a refusal names their refs instead. */
function inPlansWords(refusal: Refusal, ref: string, filed: Map<string, IssueNode>): Refusal {
  const refOf = new Map([...filed].map(([name, node]) => [node.issue.identifier, name]));
  const message = refusal.message.replace(/\b[A-Z][A-Z0-9]{1,9}-\d+\b/g, (identifier) =>
    refOf.has(identifier) ? quoted(refOf.get(identifier)!) : identifier,
  );
  const { cause, advice, ...facts } = refusal.facts;
  if (Array.isArray(facts.path)) facts.path = facts.path.map((one: string) => refOf.get(one) ?? one);
  return new Refusal(refusal.code, `Nothing was filed, because of ${quoted(ref)}: ${message}`, { ...facts, ref });
}
