import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen } from '../model/issue.js';
import type { Instant } from '../model/time.js';
import { isFollowed } from '../shipping/events.js';
import { latestDateOf } from './retiming.js';
import { type ArchiveBlock, type IssueRecord, type Packer, recordOf } from './snapshot.js';

/** Enough to compress well, and few enough to unpack in a fraction of a millisecond. */
const issuesPerBlock = 32;
/** A larger group of linked issues stays in memory, because one look at it would unpack it all. */
const maxGroupSize = 1000;
const nodesPerStep = 256;

/** Closed issues that nothing open is linked to, packed so that they cost little memory and no time at a restart. */
export class Archive {
  size = 0;
  readonly blocks = new Set<ArchiveBlock>();
  private readonly blocksByNumber: (ArchiveBlock | undefined)[] = [];

  constructor(private readonly packer: Packer) {}

  add(block: ArchiveBlock): void {
    this.blocks.add(block);
    this.size += block.numbers.length;
    for (const number of block.numbers) {
      // A gap would turn the array into a hash table, several times as large.
      while (this.blocksByNumber.length < number) this.blocksByNumber.push(undefined);
      this.blocksByNumber[number] = block;
    }
  }

  /** Takes out that issue, with the others of its block. */
  takeOut(number: number): IssueRecord[] {
    const block = this.blocksByNumber[number];
    if (!block) return [];
    const records = this.packer.unpack(block.bytes);
    this.blocks.delete(block);
    this.size -= block.numbers.length;
    for (const other of block.numbers) this.blocksByNumber[other] = undefined;
    return records;
  }

  /** Takes out the blocks that hold a date from that one on. */
  takeOutSince(date: Instant): IssueRecord[] {
    const recent = [...this.blocks].filter(({ latestDate }) => latestDate >= date);
    return recent.flatMap(({ numbers }) => this.takeOut(numbers[0]!));
  }

  /** Moves what it can out of `nodes`, in short steps. Before each, the project must be committed and settled. */
  *takeIn(nodes: Map<string, IssueNode>): Generator<undefined, undefined> {
    const staying = new Set<IssueNode>();
    const chosen = new Set<IssueNode>();
    const packChosen = (): void => {
      if (chosen.size === 0) return;
      const records = [...chosen].map(recordOf);
      const numbers = records.map(({ issue }) => issue.number);
      const latestDate = Math.max(...records.map(({ issue }) => latestDateOf(issue)));
      this.add({ numbers, latestDate, bytes: this.packer.pack(records) });
      for (const { issue } of records) nodes.delete(issue.identifier);
      chosen.clear();
    };

    let looked = 0;
    for (const node of nodes.values()) {
      if (isAtRest(node) && !chosen.has(node)) for (const member of groupOf(node, staying)) chosen.add(member);
      const isStepOver = ++looked % nodesPerStep === 0 || chosen.size >= nodesPerStep;
      if (chosen.size >= issuesPerBlock || isStepOver) packChosen();
      if (isStepOver) yield;
    }
    packChosen();
  }
}

/** Unmerged work holds others back as soon as `waitForMerge` is turned on. */
function isAtRest({ issue }: IssueNode): boolean {
  return !isOpen(issue) && issue.merge !== 'unmerged' && issue.importId === null && !isFollowed(issue);
}

/** The issue and all that parent and blocker links lead to, or nothing if one of those must stay. */
function groupOf(start: IssueNode, staying: Set<IssueNode>): Iterable<IssueNode> {
  const group = new Set([start]);
  for (const node of group) {
    if (staying.has(node) || !isAtRest(node) || group.size > maxGroupSize) {
      for (const member of group) staying.add(member);
      return [];
    }
    for (const linked of [node.parent && [node.parent], node.children, node.blockers, node.dependents]) {
      for (const other of linked ?? []) if (group.add(other).size > maxGroupSize) break;
    }
  }
  return group;
}
