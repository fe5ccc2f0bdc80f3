import { shareRepository } from '#contract/repositories';
import { deliveryOf, isPass, landers } from '../delivery/events.js';
import { type Issue, landingOf } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { IssueEvent, ProjectEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';

// The rules of delivery. As in invariants.ts, each function gets the state before the event.

export function breachOfLandingLease(project: Project, event: Recorded<ProjectEvent>): string | undefined {
  const { member } = event.actor;
  const live = landers.of(project).filter(({ expiresAt }) => expiresAt > event.at);
  switch (event.type) {
    case 'LanderStarted': {
      const { repository, resumed } = event.data;
      const rivals = live.filter((lander) => shareRepository(lander.repository, repository));
      const isTakeover = resumed && rivals.length === 1 && rivals[0]!.member === member;
      return rivals.length === 0 || isTakeover ? undefined : `starts a lander beside that of ${rivals[0]!.member}`;
    }
    case 'LanderRenewed':
    case 'LanderEnded': {
      const holder = landers.of(project).find(({ repository }) => repository === event.data.repository);
      return holder?.member === member ? undefined : `is by ${member}, who does not have the landing lease`;
    }
    case 'CommitShipped':
    case 'LandingTried':
    case 'LandingReturned':
      return live.some((lander) => lander.member === member) ? undefined : `is by ${member}, who has no lander at work`;
    default:
      return undefined;
  }
}

export function breachOfDelivery(project: Project, issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { identifier } = issue;
  switch (event.type) {
    case 'LandingRequested':
      return breachOfHandover(project, issue, event.data);
    case 'LandingApproved':
    case 'LandingReturned':
    case 'LandingTried':
    case 'IssueLanded':
      if (landingOf(issue)?.commit !== event.data.commit) return `names a commit that ${identifier} does not await`;
      return breachOfEvidence(project, issue, event);
    case 'IssueClosed': {
      const mustLand = project.settings.delivery !== 'manual' && issue.work && issue.importId === null;
      const isUnexplained = event.data.status === 'done' && mustLand && !event.data.skipped;
      return isUnexplained ? `completes ${identifier} without a landing` : undefined;
    }
    default:
      return undefined;
  }
}

function breachOfHandover(
  { settings }: Project,
  { identifier, status, claim, submission }: Issue,
  { commit, accepted }: { commit: string; accepted?: true },
): string | undefined {
  if (accepted ? status !== 'review' || !claim : submission || settings.requireReview)
    return `hands ${identifier} over for landing without its review`;
  return accepted && submission?.commit !== commit ? `accepts a commit that ${identifier} did not submit` : undefined;
}

function breachOfEvidence({ settings }: Project, issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { isApproved, passed } = deliveryOf(issue);
  if (event.type === 'IssueLanded' && event.data.verified) {
    const wasTested = passed?.wasTested && passed.mergeCommit === event.data.mergeCommit;
    return wasTested ? undefined : `calls ${issue.identifier} verified, though that merge passed no test`;
  }
  if (event.type !== 'LandingTried' || !isPass(event.data.outcome)) return undefined;
  if (settings.delivery === 'pr') return `lets ${issue.identifier} land without a pull request`;
  if (settings.delivery !== 'manual' && settings.mergeApproval === 'person' && !isApproved)
    return `lets ${issue.identifier} land without approval`;
  return settings.requireVerify && event.data.exitCode !== 0 ? `lets ${issue.identifier} land untested` : undefined;
}
