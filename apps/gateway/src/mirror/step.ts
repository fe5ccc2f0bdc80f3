import { moveOf } from '#domain/project/catalogue';
import type { Step } from '../forge/step.js';

const shownOnForge = new Set(['IssueCreated', 'IssueEdited']);

/** Keeps a project's issues and those of its forge in step. */
export const issuesStep: Step = {
  name: 'issues',
  appliesTo: ({ issues }) => issues,
  wakesOn: (event) => shownOnForge.has(event.type) || moveOf(event).status !== undefined,
  // Most gateways have no forge, and need not load the rules that find secrets.
  run: async (round) => (await import('./mirror-issues.js')).mirrorIssues(round),
};
