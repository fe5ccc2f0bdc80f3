import { deliveryOf } from '../delivery/events.js';
import { type Issue, landingOf } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { IssueEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';
import { shippingOf } from '../shipping/events.js';

/** The rules of pull requests. As in invariants.ts, it gets the state before the event. */
export function breachOfShipping({ settings }: Project, issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { identifier } = issue;
  const { shipment, pullRequest, reported } = shippingOf(issue);
  switch (event.type) {
    case 'CommitShipped':
    case 'PullRequestReturned':
      return landingOf(issue)?.commit === event.data.commit
        ? undefined
        : `names a commit that ${identifier} does not await`;
    case 'FindingReported':
      return event.data.ids.some((id) => reported.includes(id)) ? `tells ${identifier} of a finding again` : undefined;
    case 'PullRequestPassed':
      if (!shipment?.head.startsWith(event.data.commit)) return `lets a commit be merged that no lander shipped`;
      if (settings.mergeApproval === 'person' && !deliveryOf(issue).isApproved)
        return `lets ${identifier} be merged without approval`;
      return settings.requireVerify && !event.data.wasChecked ? `lets ${identifier} be merged unchecked` : undefined;
    case 'PullRequestMerged': {
      if (pullRequest?.state !== 'open') return `closes ${identifier}, which has no open pull request`;
      const wasChecked = shipment?.passed?.wasChecked && shipment.head === event.data.commit;
      return event.data.verified && !wasChecked ? `calls ${identifier} verified, though it passed no check` : undefined;
    }
    default:
      return undefined;
  }
}
