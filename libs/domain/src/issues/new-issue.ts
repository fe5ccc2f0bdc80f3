import { instantOf } from '#contract/fields';
import type { PlannedIssue } from '#contract/operations/plans';
import { type Draft, originsOf } from '../filing/checks.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { actorOf } from '../model/caller.js';
import { normalizePath } from '../model/paths.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { iso } from '../model/time.js';
import { type DecisionContext, requireWorker } from '../project/context.js';
import { placeOfNewIssue } from '../repositories/filing.js';
import type { IssueFields } from './events.js';
import { addLink } from './links.js';

/** Checks the fields that `save_issue` and `save_plan` share, and brings them into their stored form. */
export function* sentFields(context: DecisionContext, args: Partial<PlannedIssue>): Steps<Partial<IssueFields>> {
  const fields: Partial<IssueFields> = {};
  if (args.title !== undefined) fields.title = args.title;
  if (args.body !== undefined) fields.body = args.body;
  if (args.priority !== undefined) fields.priority = args.priority;
  if (args.work !== undefined) fields.work = args.work;
  if (args.labels !== undefined) fields.labels = [...new Set(args.labels)];
  if (args.assignee !== undefined) fields.assignee = requireWorker(context.roster, args.assignee);
  if (args.touches !== undefined)
    fields.touches = [...new Set(yield* mapInSteps(args.touches, (path) => normalizePath(path, 'touches')))];
  if (args.repository !== undefined) fields.repository = args.repository;
  if (args.dueAt !== undefined) fields.dueAt = iso(instantOf(args.dueAt));
  return fields;
}

/** Records an issue that has passed the filing checks. Its parent and blockers are left to the caller. */
export function recordNewIssue(context: DecisionContext, draft: Draft, fields: Partial<IssueFields>): IssueNode {
  const { project } = context;
  const origins = originsOf(context, draft);
  const identifier = project.nextIdentifier;
  const place = placeOfNewIssue(context.caller, fields.repository);
  const data = { title: draft.title, status: 'todo' as const, ...fields, ...place, noDependency: draft.noDependency };
  project.recordOn(identifier, { type: 'IssueCreated', data }, actorOf(context.caller));
  const node = project.node(identifier);
  for (const origin of origins) addLink(context, node, 'related', origin);
  return node;
}
