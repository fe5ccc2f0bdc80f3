import { Branch, type TicketSlot } from './branch.js';
import type { Bucket, IssueNode } from './issue-node.js';

/**
 * The ready issues that have all of some tags, as a tree. Its first level is the group: issues that are alike in their
 * barrier and role, in being reviews, and in having a lane. Then come the lane, a review's authors, and the bucket.
 */
export class Selection {
  readonly root = new Branch();
  private readonly leaves = new Map<Bucket, Branch>();
  private readonly slots = new Map<IssueNode, TicketSlot>();

  constructor(readonly tags: ReadonlySet<string>) {}

  /** Returns whether the issue belongs here. */
  add(node: IssueNode): boolean {
    const { bucket, tags } = node.placement!;
    if (!this.admits(tags)) return false;
    let leaf = this.leaves.get(bucket);
    if (!leaf) {
      this.leaves.set(bucket, (leaf = new Branch(bucket.key)));
      this.root.attach(leaf, pathOf(bucket));
    }
    this.slots.set(node, leaf.add(node.ticket!, bucket));
    return true;
  }

  /** Returns whether the issue was here. */
  remove(node: IssueNode): boolean {
    const slot = this.slots.get(node);
    if (!slot) return false;
    const { bucket } = node.placement!;
    const leaf = this.leaves.get(bucket)!;
    leaf.remove(slot, bucket);
    this.slots.delete(node);
    if (leaf.size === 0) this.leaves.delete(bucket);
    return true;
  }

  /** For a bucket whose barrier has changed. */
  move(bucket: Bucket): void {
    const leaf = this.leaves.get(bucket);
    if (!leaf) return;
    leaf.detach();
    this.root.attach(leaf, pathOf(bucket));
  }

  private admits(tags: string[]): boolean {
    let missing = this.tags.size;
    if (missing > tags.length) return false;
    for (const tag of tags) if (this.tags.has(tag)) missing--;
    return missing === 0;
  }
}

function pathOf({ barrier, role, lane, authors }: Bucket): string[] {
  const path = [`${barrier} ${role?.name ?? ''} ${authors !== null} ${lane !== null}`, lane ?? ''];
  if (!authors) return path;
  return [...path, JSON.stringify(authors.map(({ member }) => member)), JSON.stringify(authors)];
}
