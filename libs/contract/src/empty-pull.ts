import type { Reader } from './advice.js';
import { countNames, type EmptyPull, type Standing } from './results.js';

const phrases: Record<Standing, string> = {
  claimed: 'claimed',
  parked: 'parked',
  blocked: 'waiting on other issues',
  needsPerson: 'for a person',
  held: 'held for an active worktree',
  awaitingReview: 'awaiting a review by someone else',
  otherLanes: "in other members' lanes",
  overlapping: 'overlapping work in flight',
  paused: 'paused until reviews are done',
  ready: 'ready but outside your labels or kind',
  otherRepositories: 'in other repositories',
  otherRoles: 'for other staff of the org chart',
};

export type Emptiness = Pick<EmptyPull, 'counts' | 'landing' | 'openQuestions' | 'awaitingApproval'>;

/** Why a pull came back empty, as the start of a sentence. */
export function whyEmpty({ counts, landing }: Emptiness): string {
  const shown = { ...counts, parked: counts.parked - (landing?.waiting ?? 0) };
  const parts = countNames.filter((name) => shown[name] > 0).map((name) => `${shown[name]} ${phrases[name]}`);
  if (landing) parts.push(`${landing.waiting} awaiting landing${landingTrouble(landing)}`);
  if (counts.otherRoles) parts.push(`${counts.otherRoles} ${phrases.otherRoles}`);
  if (counts.otherRepositories) parts.push(`${counts.otherRepositories} ${phrases.otherRepositories}`);
  return parts.length === 0 ? 'There are no open issues' : `Nothing is ready for you (${parts.join(', ')})`;
}

/** The same as a whole sentence, with what to do about it. */
export function reasonFor(emptiness: Emptiness, reader: Reader = 'model'): string {
  return `${whyEmpty(emptiness)}, so ${nextSteps(emptiness)[reader]}.${questionsInWords(emptiness, reader)}${approvalsInWords(emptiness, reader)}`;
}

function questionsInWords({ openQuestions }: Emptiness, reader: Reader): string {
  if (!openQuestions) return '';
  const subject = openQuestions === 1 ? '1 question waits' : `${openQuestions} questions wait`;
  return ` ${subject} for an answer: ${reader === 'model' ? 'tell your user to run' : 'run'} \`dibs inbox\`.`;
}

function approvalsInWords({ awaitingApproval }: Emptiness, reader: Reader): string {
  if (!awaitingApproval) return '';
  const subject = awaitingApproval === 1 ? "1 outsider's text waits" : `${awaitingApproval} outsiders' texts wait`;
  return ` ${subject} for approval: ${reader === 'model' ? 'tell your user to run' : 'run'} \`dibs inbox\`.`;
}

function landingTrouble({
  waiting,
  needApproval,
  stuck,
  pullRequests,
  lander,
}: NonNullable<Emptiness['landing']>): string {
  if (needApproval === waiting) return " and a person's approval";
  if (stuck) return `, ${stuck} of them stuck`;
  if (pullRequests) return `, ${pullRequests} of them in open pull requests`;
  return lander ? '' : ' with no lander at work';
}

function nextSteps({ counts, landing }: Emptiness): Record<Reader, string> {
  if (!counts.otherRoles && countNames.every((name) => counts[name] === 0))
    return { model: 'stop, or file new work with save_issue', person: 'file new work with `dibs add`' };
  if (counts.ready > 0) return { model: 'widen the filter or stop', person: 'widen the filter' };
  if (landing?.stuck && landing.stuck + landing.needApproval === landing.waiting) {
    const model = 'tell your user to run `dibs inbox`, which says why, then call again with waitSeconds, or stop';
    return { model, person: 'see why with `dibs inbox`' };
  }
  if (landing?.lander) {
    const model = 'call again with waitSeconds, since a landing frees other issues or returns its own';
    return { model, person: 'try again later' };
  }
  if (landing?.pullRequests) {
    const model = 'call again with waitSeconds, since a failed check or a review returns its issue, or stop';
    return { model, person: 'see what they wait for with `dibs status`' };
  }
  if (landing && landing.waiting > landing.needApproval) {
    const person = landing.ships ? 'run `dibs ship`' : 'run `dibs land`';
    return {
      model: `call again with waitSeconds, and if still no lander is at work, tell your user to ${person}`,
      person,
    };
  }
  if (counts.otherLanes > 0 || counts.otherRoles)
    return { model: 'stop, or pull with allLanes if your user agrees', person: 'add --all-lanes to take one of those' };
  const mayChange = counts.claimed + counts.held + counts.awaitingReview + counts.overlapping + counts.paused > 0;
  const mayWaitOnOthers = counts.blocked > 0 && Boolean(counts.otherRepositories);
  if (landing && !mayChange)
    return {
      model: 'stop, and tell your user to run `dibs approve`',
      person: 'see `dibs status`, and run `dibs approve`',
    };
  return mayChange || mayWaitOnOthers
    ? { model: 'call again with waitSeconds, or stop', person: 'try again later' }
    : { model: 'stop and tell your user', person: 'see what they wait for with `dibs list`' };
}
