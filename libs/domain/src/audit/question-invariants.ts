import { memoryLimits } from '#contract/operations/memories';
import { memories, memoryIdAt } from '../memories/events.js';
import { type Issue, questionOf } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { IssueEvent, ProjectEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';

// The rules of questions and memories. As in invariants.ts, each function gets the state before the event.

export function breachOfQuestion(issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { identifier, claim, parking } = issue;
  if (event.type === 'QuestionAsked') return claim ? undefined : `asks about ${identifier}, which nobody holds`;
  if (event.type !== 'QuestionAnswered') return undefined;
  if (!questionOf(issue)) return `answers ${identifier}, which has no open question`;
  const before = parking!.from === 'review' ? 'review' : 'todo';
  return event.data.status === before ? undefined : `returns ${identifier} to ${event.data.status}, not to ${before}`;
}

export function breachOfMemories(project: Project, event: Recorded<ProjectEvent>): string | undefined {
  const kept = memories.of(project);
  if (event.type === 'MemoryAdded')
    return kept.length < memoryLimits.perProject
      ? undefined
      : `passes the limit of ${memoryLimits.perProject} memories`;
  if (event.type !== 'MemoryForgotten') return undefined;
  const { id } = event.data;
  return kept.some(({ position }) => memoryIdAt(position) === id) ? undefined : `removes the unknown memory ${id}`;
}
