import { z } from 'zod';
import * as field from '../fields.js';
import { limits } from '../limits.js';
import { command } from '../operation.js';
import { issueOperations } from './issues.js';

const newIssue = issueOperations.save_issue.input.pick({
  body: true,
  priority: true,
  work: true,
  labels: true,
  assignee: true,
  parent: true,
  touches: true,
  repository: true,
  dueAt: true,
  blockedBy: true,
  noDependency: true,
  reviewedSimilar: true,
}).shape;

/** `save_issue` describes them, and the tool list has no room to do so twice. */
const undescribed = Object.fromEntries(
  Object.entries(newIssue).map(([name, schema]) => [name, schema.meta({ description: undefined })]),
) as typeof newIssue;

const plannedIssue = z.strictObject({ ref: field.ref, title: field.title, ...undescribed });
export type PlannedIssue = z.output<typeof plannedIssue>;

export const planOperations = {
  save_plan: command<{ issues: { ref: string; identifier: string }[] }>()({
    description:
      `Files up to ${limits.planSize} issues, all or none; fields as in save_issue. Give each a short ref: parent ` +
      'and blockedBy take refs or identifiers. Send noDependency unless an existing issue blocks the plan.',
    input: {
      issues: field.listOf(plannedIssue, limits.planSize),
      noDependency: undescribed.noDependency,
      reviewedSimilar: undescribed.reviewedSimilar,
    },
    memberArguments: ['issues'],
    access: 'worker',
    tool: true,
  }),
};
