import { shareRepository } from '#contract/repositories';
import { landers } from '../delivery/events.js';
import type { Issue } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { IssueEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';

// The rules of repositories. As in invariants.ts, it gets the state before the event.

export function breachOfRepository(project: Project, issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { identifier, repository } = issue;
  switch (event.type) {
    case 'IssueClaimed': {
      const { via, repository: from } = event.data.reason;
      if (via !== 'save_issue' && !shareRepository(from, repository))
        return `claims ${identifier} of ${repository} from ${from}`;
      const fixed = repository === null && issue.status === 'todo' ? from : undefined;
      return event.data.repository === fixed ? undefined : `gives ${identifier} the wrong repository`;
    }
    case 'LandingTried':
    case 'LandingReturned': {
      const own = landers.of(project).filter(({ member }) => member === event.actor.member);
      // A member with no lander at all breaks a rule of the lease.
      const isElsewhere = own.length > 0 && !own.some((lander) => shareRepository(lander.repository, repository));
      return isElsewhere ? `is about ${identifier} of ${repository}, by a lander of another repository` : undefined;
    }
    case 'IssueLanded': {
      const { foundIn } = event.data;
      return shareRepository(foundIn, repository) ? undefined : `lands ${identifier} of ${repository} in ${foundIn}`;
    }
    default:
      return undefined;
  }
}
