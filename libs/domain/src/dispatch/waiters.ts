import type { Bucket, IssueNode } from '../indexes/issue-node.js';
import { SetMap } from '../indexes/set-map.js';
import type { Roster } from '../model/caller.js';
import { orgChart } from '../model/org-chart.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { feedsPull, isFreshWorkPaused, isOfKind, offers, type PullFilter } from './offers.js';

/** A pull that found nothing. */
export interface Waiter {
  context: DecisionContext;
  filter: PullFilter;
}

/** Waiters who differ only in their session, and so are offered the same but for their own submissions. */
interface Party {
  key: string;
  /** With no session. */
  context: DecisionContext;
  filter: PullFilter;
  /** One of its labels. Issues without it never lead here. */
  label: string;
  addresses: string[];
  /** Each with its place in the line. */
  waiters: Map<Waiter, number>;
}

/** Neither is a member's or a repository's name. */
const unbound = '';
const anywhere = '*';

/**
 * Finds the waiting pulls that would now get something. It goes from the issues that have become ready to those who
 * could take them, so a pull that nothing concerns is not looked at.
 */
export class Waiters {
  /** How often a party was looked at. */
  looks = 0;
  private readonly partyOf = new Map<Waiter, Party>();
  private readonly parties = new Map<string, Party>();
  private readonly byLabel = new SetMap<string, Party>();
  private readonly byAddress = new SetMap<string, Party>();
  /** The parties that `reviewLimit` has kept from fresh work, by their repository. */
  private readonly paused = new SetMap<string, Party>();
  /** Issues for which a waiter was woken. It may take another, or none, so they are offered until they are gone. */
  private promised = new Set<IssueNode>();
  private rules: unknown[] = [];
  private haveRulesChanged = false;
  private reviewsGone = 0;
  private nextPlace = 0;

  constructor(
    readonly project: Project,
    private readonly roster: () => Roster,
  ) {}

  /** False, and nothing is added, if there is something for it already. */
  add(waiter: Waiter): boolean {
    if (isOffered(waiter)) return false;
    this.noteRules();
    if (this.partyOf.size === 0) {
      this.project.indexes.ready.takeArrivals();
      this.haveRulesChanged = false;
    }
    const party = this.partyFor(waiter);
    party.waiters.set(waiter, this.nextPlace++);
    this.partyOf.set(waiter, party);
    this.noteIfPaused(party);
    return true;
  }

  delete(waiter: Waiter): void {
    const party = this.partyOf.get(waiter);
    if (!party) return;
    this.partyOf.delete(waiter);
    party.waiters.delete(waiter);
    if (party.waiters.size > 0) return;
    this.parties.delete(party.key);
    this.byLabel.delete(party.label, party);
    this.paused.delete(party.context.caller.repository ?? anywhere, party);
    for (const address of party.addresses) this.byAddress.delete(address, party);
  }

  /** Takes out those who should pull again: for each new issue, the one that has waited longest for such an issue. */
  takeDue(): Waiter[] {
    const { promised } = this;
    if (promised.size > 0) this.promised = new Set();
    if (this.partyOf.size === 0) return [];
    const arrivals = this.project.indexes.ready.takeArrivals();
    this.noteRules();
    if (this.haveRulesChanged || !arrivals) {
      this.haveRulesChanged = false;
      return this.takeOffered(this.parties.values());
    }

    const due = this.takeOffered(this.resumed());
    for (const node of new Set([...promised, ...arrivals])) {
      const waiter = node.placement && this.firstToTake(node, node.placement.bucket);
      if (!waiter) continue;
      this.promised.add(node);
      this.delete(waiter);
      due.push(waiter);
    }
    return due;
  }

  private firstToTake({ issue }: IssueNode, bucket: Bucket): Waiter | undefined {
    const lanes = bucket.lane === null ? [unbound] : [bucket.lane, anywhere];
    const repositories = bucket.repository === null ? [unbound] : [bucket.repository, anywhere];
    const labels = [unbound, ...issue.labels].filter((label) => this.byLabel.get(label).size > 0);
    let first: Waiter | undefined;
    let firstPlace = Infinity;
    for (const address of addressesOf(lanes, repositories, labels)) {
      for (const party of this.byAddress.get(address)) {
        if (party.waiters.values().next().value! >= firstPlace || !this.mayTake(party, bucket, issue.labels)) continue;
        for (const [waiter, place] of party.waiters) {
          if (!feedsPull(waiter.context, bucket, party.filter.allLanes)) continue;
          if (place < firstPlace) {
            first = waiter;
            firstPlace = place;
          }
          break;
        }
      }
    }
    return first;
  }

  private mayTake(party: Party, bucket: Bucket, labels: string[]): boolean {
    const { context, filter } = party;
    this.looks++;
    if (!isOfKind(filter, bucket) || filter.labels?.some((label) => !labels.includes(label))) return false;
    this.noteIfPaused(party);
    return feedsPull(context, bucket, filter.allLanes);
  }

  /** For a change that may have freed any issue. Those who then find nothing left begin to wait again. */
  private takeOffered(parties: Iterable<Party>): Waiter[] {
    const due: [Waiter, number][] = [];
    for (const party of parties) {
      this.looks++;
      this.noteIfPaused(party);
      if (isOffered(party)) for (const entry of party.waiters) if (isOffered(entry[0])) due.push(entry);
    }
    for (const [waiter] of due) this.delete(waiter);
    return due.sort((a, b) => a[1] - b[1]).map(([waiter]) => waiter);
  }

  /** The parties whose pause has ended. */
  private resumed(): Party[] {
    const { reviewsGone } = this.project.indexes.ready;
    if (reviewsGone === this.reviewsGone) return [];
    this.reviewsGone = reviewsGone;
    return this.paused.keys().flatMap((repository) => {
      const [one] = this.paused.get(repository);
      if (isFreshWorkPaused(one!.context)) return [];
      const parties = [...this.paused.get(repository)];
      for (const party of parties) this.paused.delete(repository, party);
      return parties;
    });
  }

  private noteIfPaused(party: Party): void {
    if (isFreshWorkPaused(party.context)) this.paused.add(party.context.caller.repository ?? anywhere, party);
  }

  /** Besides the ready issues, this is all that decides what a caller is offered. */
  private noteRules(): void {
    const before = this.rules;
    const { reviewBy, reviewLimit, schedule } = this.project.settings;
    this.rules = [reviewBy, reviewLimit, schedule, orgChart.of(this.project), this.roster().workers()];
    this.haveRulesChanged ||= this.rules.some((rule, index) => rule !== before[index]);
  }

  private partyFor({ context, filter }: Waiter): Party {
    const { member, repository, staffing } = context.caller;
    const { labels = [], kind, allLanes } = filter;
    const key = JSON.stringify([member, repository, staffing, labels, kind, allLanes]);
    const known = this.parties.get(key);
    if (known) return known;

    const label = this.rarestOf(labels);
    const lanes = [unbound, allLanes ? anywhere : member];
    const party: Party = {
      key,
      context: { ...context, caller: { ...context.caller, session: '' } },
      filter,
      label,
      addresses: addressesOf(lanes, [unbound, repository ?? anywhere], [label]),
      waiters: new Map(),
    };
    this.parties.set(key, party);
    this.byLabel.add(label, party);
    for (const address of party.addresses) this.byAddress.add(address, party);
    return party;
  }

  /** Among the ready issues, and then among the parties. */
  private rarestOf(labels: string[]): string {
    const { ready } = this.project.indexes;
    const partiesAt = (label: string): number => this.byLabel.get(label).size;
    const [rarest] = labels.toSorted((a, b) => ready.countWith(a) - ready.countWith(b) || partiesAt(a) - partiesAt(b));
    return rarest ?? unbound;
  }
}

export function isOffered({ context, filter }: Waiter): boolean {
  return !offers(context, filter).next().done;
}

function addressesOf(lanes: string[], repositories: string[], labels: string[]): string[] {
  return lanes.flatMap((lane) =>
    repositories.flatMap((repository) => labels.map((label) => `${lane}\n${repository}\n${label}`)),
  );
}
