import type { Steps } from '../model/steps.js';
import type { Project } from './project.js';

const eventsPerStep = 250;

/** `dryRun` for work in steps. Taking its events back costs as much as recording them did, so that has steps too. */
export function* suppose<Answer>(project: Project, work: Steps<Answer>): Steps<Answer> {
  const start = project.position;
  const answer = yield* work;
  while (project.position > start) {
    project.rollBackTo(Math.max(start, project.position - eventsPerStep));
    yield* project.settleInSteps();
    yield;
  }
  return answer;
}
