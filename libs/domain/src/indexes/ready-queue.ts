import type { OrgRole } from '#contract/org';
import { type Branch, ticketsOf } from './branch.js';
import type { Barrier, Bucket, Gate, IssueNode, Ticket } from './issue-node.js';
import { Selections } from './selections.js';

/** Past so many, it is cheaper to look at every waiting pull. */
const maxArrivals = 256;

const labelTag = (label: string): string => `#${label}`;
const repositoryTag = (repository: string | null): string => `/${repository ?? ''}`;

/** The issues that are ready. A pull looks at the first of each group that it may take from, and at nothing else. */
export class ReadyQueue {
  readonly selections = new Selections();
  /** Rises whenever a review leaves. */
  reviewsGone = 0;
  /** Whether an issue that overlaps may be offered all the same. */
  sharesFiles = false;
  private readonly bucketsByKey = new Map<string, Bucket>();
  private arrivals: Set<IssueNode> | undefined;
  private allReviews = 0;
  private readonly reviewsByRepository = new Map<string | null, number>();

  /** The ready reviews of that repository and of none. Without one, of the whole project. */
  reviewsSeenFrom(repository: string | undefined): number {
    if (repository === undefined) return this.allReviews;
    return (this.reviewsByRepository.get(repository) ?? 0) + (this.reviewsByRepository.get(null) ?? 0);
  }

  countWith(label: string): number {
    return this.selections.countWith(labelTag(label));
  }

  buckets(): Iterable<Bucket> {
    return this.bucketsByKey.values();
  }

  /** Files the issue under its current ticket, or takes it out if it has none. A gate counts only without a barrier. */
  place(node: IssueNode, barrier: Barrier, role: OrgRole | null, gate?: Gate): void {
    const { ticket, placement, issue } = node;
    if (!ticket) return this.remove(node);
    const authors = ticket.isReview ? issue.submission!.authors : null;
    const key = `${barrier ?? gate?.key}/${role?.name ?? ''}/${issue.repository ?? ''} ${issue.assignee ?? ''}/${authors ? JSON.stringify(authors) : ''}`;
    if (placement?.bucket.key === key && placement.ticket === ticket && placement.labels === issue.labels) return;

    this.remove(node);
    let bucket = this.bucketsByKey.get(key);
    if (!bucket) {
      bucket = {
        key,
        repository: issue.repository,
        lane: issue.assignee,
        role,
        authors,
        barrier: barrier ?? barrierOf(gate),
        gate: barrier ? undefined : gate,
        nodes: new Set(),
      };
      this.bucketsByKey.set(key, bucket);
      bucket.gate?.buckets.add(bucket);
    }
    // `concat` leaves no spare room in the array, which every ready issue would pay for.
    const tags = [...new Set(issue.labels)].map(labelTag).concat(repositoryTag(issue.repository));
    node.placement = { bucket, ticket, labels: issue.labels, tags };
    bucket.nodes.add(node);
    this.selections.add(node);
    this.countReview(bucket, 1);
    this.noteArrivals(bucket, [node]);
  }

  /** Opens or closes the gate's buckets to match it. */
  follow(gate: Gate): void {
    const barrier = barrierOf(gate);
    for (const bucket of gate.buckets) {
      if (bucket.barrier === barrier) continue;
      bucket.barrier = barrier;
      for (const selection of this.selections.all()) selection.move(bucket);
      if (!this.sharesFiles) this.noteArrivals(bucket, bucket.nodes);
    }
  }

  /**
   * The first level of the tree of the issues that have all of the labels, and are of that repository or of none.
   * Valid until the next event.
   */
  groups(labels: string[] = [], repository?: string): Branch[] {
    const tags = labels.map(labelTag);
    const groupsWith = (wanted: string[]): Iterable<Branch> => this.selections.of(wanted).root.branches();
    if (repository === undefined) return [...groupsWith(tags)];
    return [...groupsWith([...tags, repositoryTag(repository)]), ...groupsWith([...tags, repositoryTag(null)])];
  }

  /** The issues of the accepted buckets, in dispatch order. Each bucket that it passes over costs a step. */
  inOrder(accepts: (bucket: Bucket) => boolean): Generator<Ticket> {
    return ticketsOf(this.groups(), (branch) => !branch.isLeaf || accepts(branch.bucket));
  }

  /**
   * The issues that may be on offer to somebody new since the last call, for the one reader that wakes waiting pulls.
   * Undefined at the first call, and if there were too many to remember.
   */
  takeArrivals(): Iterable<IssueNode> | undefined {
    const { arrivals } = this;
    this.arrivals = new Set();
    return arrivals;
  }

  private noteArrivals({ barrier, authors }: Bucket, nodes: Iterable<IssueNode>): void {
    if (barrier === 'held' || (barrier === 'overlapping' && !authors && !this.sharesFiles)) return;
    for (const node of nodes) {
      if (!this.arrivals) return;
      if (this.arrivals.add(node).size > maxArrivals) this.arrivals = undefined;
    }
  }

  private remove(node: IssueNode): void {
    if (!node.placement) return;
    const { bucket } = node.placement;
    this.selections.remove(node);
    bucket.nodes.delete(node);
    if (bucket.nodes.size === 0) {
      this.bucketsByKey.delete(bucket.key);
      bucket.gate?.buckets.delete(bucket);
    }
    this.countReview(bucket, -1);
    this.arrivals?.delete(node);
    node.placement = undefined;
  }

  private countReview({ authors, repository }: Bucket, change: 1 | -1): void {
    if (!authors) return;
    if (change < 0) this.reviewsGone++;
    this.allReviews += change;
    this.reviewsByRepository.set(repository, (this.reviewsByRepository.get(repository) ?? 0) + change);
  }
}

function barrierOf(gate: Gate | undefined): Barrier {
  return gate?.isClosed ? 'overlapping' : null;
}
