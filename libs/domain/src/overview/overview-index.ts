import type { openStatuses } from '#contract/vocabulary';
import { Heap, type Slot } from '../indexes/heap.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { rankOf } from '../indexes/rank.js';
import { identifierOfStream } from '../model/events.js';
import { isOpen, type Issue } from '../model/issue.js';
import type { Project } from '../project/project.js';

export type Group = (typeof openStatuses)[number] | 'waiting' | 'parked' | 'needsPerson' | 'lapsing' | 'linked';

/** An issue as it was when it was filed here, because a heap's values must not change their order. */
interface Entry {
  node: IssueNode;
  issue: Issue;
  shadow: number;
  slots: Slot<Entry>[];
}

const repeatedLapses = 2;

export function listOrder(a: Issue, b: Issue): number {
  return rankOf[b.priority] - rankOf[a.priority] || a.number - b.number;
}

const entryOrder = (a: Entry, b: Entry): number => listOrder(a.issue, b.issue);

/**
 * The lists of open issues that people ask for and dispatch has no use for. They are brought up to date
 * only when someone looks, so that the queue pays next to nothing for them otherwise.
 */
export class OverviewIndex {
  private readonly entries = new Map<string, Entry>();
  private readonly groups = new Map<Group, Heap<Entry>>();

  constructor(private readonly project: Project) {}

  size(group: Group): number {
    return this.groups.get(group)?.size ?? 0;
  }

  first(group: Group, limit: number): IssueNode[] {
    const nodes: IssueNode[] = [];
    for (const { node } of Heap.inOrder([this.heapOf(group)], entryOrder)) {
      if (nodes.length === limit) break;
      nodes.push(node);
    }
    return nodes;
  }

  recount(): void {
    this.project.settle();
    this.entries.clear();
    this.groups.clear();
    for (const node of this.project.nodes.values()) this.file(node);
  }

  /** Takes in what has changed since the last update. */
  update(): void {
    const { project } = this;
    project.settle();
    const changed = project.takeTouchedStreams();
    // The end of an import, or a setting, can move any issue.
    if (!changed || [...changed].some((stream) => /^(imports|settings)-/.test(stream))) return this.recount();

    const direct = new Set([...changed].flatMap((stream) => identifierOfStream(stream) ?? []));
    // A Set's iterator also yields what is added on the way.
    const worklist = new Set(direct);
    for (const identifier of worklist) {
      const before = this.entries.get(identifier);
      const node = project.nodes.get(identifier);
      const spreads = direct.has(identifier) || (before?.shadow ?? 0) !== (node?.shadow ?? 0);
      for (const slot of before?.slots ?? []) slot.heap.remove(slot);
      this.entries.delete(identifier);
      if (node) this.file(node);
      if (!spreads) continue;
      for (const parent of [before?.issue.parent, node?.issue.parent]) if (parent) worklist.add(parent);
      for (const other of [...(node?.children ?? []), ...(node?.dependents ?? [])])
        worklist.add(other.issue.identifier);
    }
  }

  private file(node: IssueNode): void {
    const { issue, shadow } = node;
    if (!isOpen(issue)) return;
    const entry: Entry = { node, issue, shadow, slots: [] };
    entry.slots = groupsOf(node).map((group) => this.heapOf(group).add(entry));
    this.entries.set(issue.identifier, entry);
  }

  private heapOf(group: Group): Heap<Entry> {
    let heap = this.groups.get(group);
    if (!heap) this.groups.set(group, (heap = new Heap(entryOrder)));
    return heap;
  }
}

export function isWaiting({ standing }: IssueNode): boolean {
  return standing === 'parked' || standing === 'blocked' || standing === 'needsPerson';
}

function groupsOf(node: IssueNode): Group[] {
  const { issue } = node;
  const groups: Group[] = [issue.status as Group];
  if (isWaiting(node)) groups.push('waiting');
  if (issue.parking?.waitingFor === 'person') groups.push('parked');
  if (node.standing === 'needsPerson') groups.push('needsPerson');
  if (issue.lapsesInARow >= repeatedLapses && issue.status !== 'blocked') groups.push('lapsing');
  if (node.unfinishedBlockers + node.unfinishedChildren > 0) groups.push('linked');
  return groups;
}
