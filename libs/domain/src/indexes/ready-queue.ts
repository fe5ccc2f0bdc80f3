import type { OrgRole } from '#contract/org';
import { Heap } from './heap.js';
import type { Barrier, Bucket, Gate, IssueNode, Ticket } from './issue-node.js';
import { dispatchOrder } from './rank.js';

/** The issues that are ready. A pull looks at the top of each bucket that it may take from, and at nothing else. */
export class ReadyQueue {
  private readonly bucketsByKey = new Map<string, Bucket>();
  private allReviews = 0;
  private readonly reviewsByRepository = new Map<string | null, number>();

  /** The ready reviews of that repository and of none. Without one, of the whole project. */
  reviewsSeenFrom(repository: string | undefined): number {
    if (repository === undefined) return this.allReviews;
    return (this.reviewsByRepository.get(repository) ?? 0) + (this.reviewsByRepository.get(null) ?? 0);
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
    if (placement?.bucket.key === key && placement.slots[0]!.value === ticket && placement.labels === issue.labels)
      return;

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
        all: new Heap<Ticket>(dispatchOrder),
        byLabel: new Map(),
      };
      this.bucketsByKey.set(key, bucket);
      bucket.gate?.buckets.add(bucket);
    }
    const slots = [bucket.all.add(ticket)];
    for (const label of issue.labels) {
      if (!bucket.byLabel.has(label)) bucket.byLabel.set(label, new Heap<Ticket>(dispatchOrder));
      slots.push(bucket.byLabel.get(label)!.add(ticket));
    }
    node.placement = { bucket, labels: issue.labels, slots };
    this.countReview(bucket, 1);
  }

  /** Opens or closes the gate's buckets to match it. */
  follow(gate: Gate): void {
    for (const bucket of gate.buckets) bucket.barrier = barrierOf(gate);
  }

  /** The issues on the accepted buckets that have all of the labels, in dispatch order. */
  *inOrder(accepts: (bucket: Bucket) => boolean, labels: string[] = []): Generator<Ticket> {
    const heaps: Heap<Ticket>[] = [];
    for (const bucket of this.bucketsByKey.values()) {
      const heap = accepts(bucket) ? narrowestHeap(bucket, labels) : undefined;
      if (heap) heaps.push(heap);
    }
    for (const ticket of Heap.inOrder(heaps, dispatchOrder)) {
      if (labels.every((label) => ticket.node.issue.labels.includes(label))) yield ticket;
    }
  }

  private remove(node: IssueNode): void {
    if (!node.placement) return;
    const { bucket, labels, slots } = node.placement;
    for (const slot of slots) slot.heap.remove(slot);
    for (const label of labels) if (bucket.byLabel.get(label)?.size === 0) bucket.byLabel.delete(label);
    if (bucket.all.size === 0) {
      this.bucketsByKey.delete(bucket.key);
      bucket.gate?.buckets.delete(bucket);
    }
    this.countReview(bucket, -1);
    node.placement = undefined;
  }

  private countReview({ authors, repository }: Bucket, change: 1 | -1): void {
    if (!authors) return;
    this.allReviews += change;
    this.reviewsByRepository.set(repository, (this.reviewsByRepository.get(repository) ?? 0) + change);
  }
}

function barrierOf(gate: Gate | undefined): Barrier {
  return gate?.isClosed ? 'overlapping' : null;
}

function narrowestHeap(bucket: Bucket, labels: string[]): Heap<Ticket> | undefined {
  let narrowest = bucket.all;
  for (const label of labels) {
    const heap = bucket.byLabel.get(label);
    if (!heap) return undefined;
    if (heap.size < narrowest.size) narrowest = heap;
  }
  return narrowest;
}
