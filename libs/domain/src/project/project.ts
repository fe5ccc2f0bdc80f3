import { quoted, Refusal } from '#contract/refusal';
import type { Actor } from '#contract/results';
import { defaultSettings, type Settings } from '#contract/settings';
import { parseIdentifier } from '#contract/vocabulary';
import { retimeLanders } from '../delivery/events.js';
import { Indexes } from '../indexes/indexes.js';
import { IssueNode } from '../indexes/issue-node.js';
import type { LinkType } from '../issues/events.js';
import { Mailboxes } from '../messages/events.js';
import { type ClockCorrected, type Correction, earliestMovedDate, sizeOf } from '../model/clock.js';
import { identifierOfStream, issueStream, type ProjectEventType } from '../model/events.js';
import { type Featured, isOpen, type Issue } from '../model/issue.js';
import { LogState, put, type Recorded, systemActor, together, type Undo } from '../model/log-state.js';
import { atOnce, mapInSteps, type Steps } from '../model/steps.js';
import type { Instant } from '../model/time.js';
import { mustAwaitApproval, outsiderText } from '../outsiders/events.js';
import { settingsAfter } from '../settings/events.js';
import { isFollowed } from '../shipping/events.js';
import { Archive } from './archive.js';
import { type FeatureEvent, featureEventTypes, type IssueEvent, type ProjectEvent } from './catalogue.js';
import { evolve } from './evolve.js';
import { retimed } from './retiming.js';
import { type IssueRecord, type Packer, type ProjectSnapshot, recordOf } from './snapshot.js';

/** A change of one of these may move any issue in the indexes. */
const indexedSettings = ['reviewDueSeconds', 'waitForMerge', 'overlapIgnore', 'schedule'] as const;

const sourceKey = (format: string, key: string): string => `${format} ${key}`;

/** The fold of one project's log. */
export class Project extends LogState<ProjectEvent> implements Featured {
  settings: Settings = defaultSettings;
  features: Featured['features'] = {};
  /** Every open issue, and the closed ones that are not in the archive. `find` looks in both. */
  readonly nodes = new Map<string, IssueNode>();
  readonly claimsBySession = new Map<string, Set<IssueNode>>();
  /** By the token's hash. */
  readonly claimsByToken = new Map<string, IssueNode>();
  /** The issues with a pull request to open or to look at. */
  readonly followed = new Set<IssueNode>();
  /** The open issues with an outsider's text that is not approved, whatever their status. */
  readonly withWaitingText = new Set<IssueNode>();
  readonly mailboxes = new Mailboxes();
  private readonly identifiersBySource = new Map<string, string>();
  private readonly unfinishedImports = new Map<string, Set<IssueNode>>();
  private readonly lazyIndexes = new Indexes(this);
  private readonly archive: Archive | undefined;

  /** Without a packer it has no archive. */
  constructor(
    readonly prefix: string,
    packer?: Packer,
  ) {
    super();
    this.archive = packer && new Archive(packer);
  }

  protected get clockStream(): string {
    return `clock-${this.prefix}`;
  }

  /** Reading this also brings the derived fields of every IssueNode up to date. */
  get indexes(): Indexes {
    this.settle();
    return this.lazyIndexes;
  }

  /** Returns the issues that stopped waiting on others since the indexes were last read. */
  settle(): IssueNode[] {
    return this.lazyIndexes.settle();
  }

  /** Does a slice of that work. True if nothing is left. */
  settleSome(): boolean {
    return this.lazyIndexes.settleSome();
  }

  /** For a decision, between a change that may reach very many issues or paths and its next look at the indexes. */
  *settleInSteps(): Steps<void> {
    while (!this.settleSome()) yield;
  }

  get issueCount(): number {
    return this.nodes.size + (this.archive?.size ?? 0);
  }

  get nextIdentifier(): string {
    return `${this.prefix}-${this.issueCount + 1}`;
  }

  find(text: string): IssueNode | undefined {
    const known = this.nodes.get(text);
    const parsed = known ? undefined : parseIdentifier(text);
    if (parsed?.prefix !== this.prefix) return known;
    if (this.archive) this.unpack(this.archive.takeOut(parsed.number));
    return this.nodes.get(`${parsed.prefix}-${parsed.number}`);
  }

  /** Like `find`, but leaves the archive packed, and so may miss a closed issue. */
  findInMemory(text: string): IssueNode | undefined {
    const parsed = parseIdentifier(text);
    return parsed && this.nodes.get(`${parsed.prefix}-${parsed.number}`);
  }

  node(text: string): IssueNode {
    const node = this.find(text);
    if (node) return node;
    throw parseIdentifier(text)
      ? Refusal.advising('NOT_FOUND', `There is no issue ${text.trim()} in ${this.prefix}.`, 'findIssue')
      : new Refusal('INVALID', `${quoted(text)} is not an identifier. Write it like ${this.prefix}-27.`);
  }

  imported(format: string, key: string): IssueNode | undefined {
    const identifier = this.identifiersBySource.get(sourceKey(format, key));
    return identifier === undefined ? undefined : this.find(identifier);
  }

  hasImported(format: string, key: string): boolean {
    return this.identifiersBySource.has(sourceKey(format, key));
  }

  /** Like `imported`, but leaves the archive packed. */
  importedInMemory(format: string, key: string): IssueNode | undefined {
    return this.nodes.get(this.identifiersBySource.get(sourceKey(format, key)) ?? '');
  }

  allImported(format: string): IssueNode[] {
    const sources = [...this.identifiersBySource].filter(([source]) => source.startsWith(sourceKey(format, '')));
    return [...new Set(sources.map(([, identifier]) => this.node(identifier)))];
  }

  issuesOfImport(importId: string): IssueNode[] {
    return [...(this.unfinishedImports.get(importId) ?? [])];
  }

  claimedBy(session: string): IssueNode[] {
    return [...(this.claimsBySession.get(session) ?? [])].sort(byNumber);
  }

  claimed(): IssueNode[] {
    return [...this.claimsBySession.values()].flatMap((nodes) => [...nodes]).sort(byNumber);
  }

  /** Every way into the queue passes here, so none can take an outsider's text past its approval. */
  recordOn(identifier: string, event: IssueEvent, actor: Actor): number {
    const stream = issueStream(identifier);
    const position = this.record(stream, event, actor);
    if (mustAwaitApproval(this.node(identifier).issue))
      this.record(stream, { type: 'ApprovalAwaited', data: { status: 'blocked' } }, systemActor);
    return position;
  }

  /** Packs closed issues away, a few at each call of the result, until that returns false. Call it only when committed. */
  archiving(): () => boolean {
    const steps = this.archive?.takeIn(this.nodes);
    return () => {
      this.settle();
      return steps?.next().done === false;
    };
  }

  /** Call it only when committed. It copies references, not issues, so it is quick. */
  snapshot(): ProjectSnapshot {
    return {
      settings: this.settings,
      features: this.features,
      corrections: this.corrections,
      lists: {
        issues: Array.from(this.nodes.values(), recordOf),
        archive: [...(this.archive?.blocks ?? [])],
        sources: [...this.identifiersBySource],
        revisions: [...this.revisions],
        letters: [...this.mailboxes.letters],
        readMarks: [...this.mailboxes.readMarks],
      },
    };
  }

  /** Makes an empty project what it was after that event. */
  *restore(
    { settings, features, corrections, lists }: ProjectSnapshot,
    last: { position: number; at: Instant },
  ): Steps<void> {
    this.settings = settings;
    this.features = features;
    this.position = last.position;
    this.now = this.committedAt = last.at;
    this.setCorrections(corrections);
    yield* this.adopt(lists.issues);
    yield* mapInSteps(lists.archive, (block) => this.archive!.add(block));
    yield* mapInSteps(lists.sources, ([source, identifier]) => this.identifiersBySource.set(source, identifier));
    for (const [stream, revision] of lists.revisions) this.revisions.set(stream, revision);
    for (const letter of lists.letters) this.mailboxes.add(letter);
    for (const [reader, position] of lists.readMarks) this.mailboxes.readMarks.set(reader, position);
  }

  /** Priorities that have risen may fall again, for which no timer is set. */
  override turnBackTo(now: Instant): void {
    super.turnBackTo(now);
    for (const node of this.nodes.values()) this.lazyIndexes.graph.markStale(node);
  }

  protected retime(correction: Correction): Undo {
    if (this.archive) this.unpack(this.archive.takeOutSince(earliestMovedDate(correction)));
    const { features } = this;
    retimeLanders(this, correction);
    const steps = [() => (this.features = features), this.mailboxes.moveBy(sizeOf(correction))];
    for (const node of this.nodes.values()) {
      const issue = retimed(node.issue, correction, this.settings.leaseSeconds);
      if (issue !== node.issue) steps.push(this.replace(node, issue));
    }
    return together(steps);
  }

  protected override revisionOf(stream: string): number {
    const identifier = identifierOfStream(stream);
    return identifier === undefined ? super.revisionOf(stream) : (this.find(identifier)?.issue.revision ?? 0);
  }

  protected override setRevision(stream: string, revision: number): void {
    if (identifierOfStream(stream) === undefined) super.setRevision(stream, revision);
  }

  protected fold(event: Recorded<Exclude<ProjectEvent, ClockCorrected>>): Undo {
    switch (event.type) {
      case 'MessageSent':
      case 'MessagesRead':
        return this.mailboxes.fold(event);
      case 'SettingsChanged': {
        const { features } = this;
        const undo = this.replaceSettings(settingsAfter(this, event.data));
        return () => (undo(), (this.features = features));
      }
      case 'ImportFinished': {
        const nodes = this.issuesOfImport(event.data.importId);
        const steps = nodes.map((node) => this.replace(node, { ...node.issue, importId: null }));
        return () => steps.forEach((undo) => undo());
      }
      case 'IssueCreated':
        return this.insert(evolve(undefined, event));
      case 'IssueMirrored': {
        const identifier = identifierOfStream(event.stream);
        const steps = event.data.sources.map((source) =>
          put(this.identifiersBySource, sourceKey(...source), identifier),
        );
        steps.push(this.foldIssueEvent(event));
        return () => steps.reverse().forEach((undo) => undo());
      }
      default:
        return isFeatureEvent(event) ? this.foldFeatureEvent(event) : this.foldIssueEvent(event);
    }
  }

  private foldFeatureEvent(event: Recorded<FeatureEvent>): Undo {
    const before = this.features;
    (featureEventTypes[event.type] as ProjectEventType<FeatureEvent['data']>).evolve(this, event);
    return () => (this.features = before);
  }

  private foldIssueEvent(event: Recorded<IssueEvent>): Undo {
    const node = this.find(identifierOfStream(event.stream)!)!;
    const undoIssue = this.replace(node, evolve(node.issue, event));
    if (event.type !== 'LinkAdded' && event.type !== 'LinkRemoved') return undoIssue;
    const target = this.find(event.data.target)!;
    const linked = event.type === 'LinkAdded';
    this.setLink(node, event.data.type, target, linked);
    return () => {
      this.setLink(node, event.data.type, target, !linked);
      undoIssue();
    };
  }

  private insert(issue: Issue): Undo {
    const node = unplacedNode(issue);
    const steps = [put(this.nodes, issue.identifier, node), this.replace(node, issue)];
    if (issue.source)
      steps.push(put(this.identifiersBySource, sourceKey(issue.source.format, issue.source.key), issue.identifier));
    return () => steps.forEach((undo) => undo());
  }

  private unpack(archived: IssueRecord[]): void {
    if (archived.length > 0) atOnce(this.adopt(archived));
  }

  /** Takes in issues whose parents and blockers are among them. */
  private *adopt(records: IssueRecord[]): Steps<void> {
    yield* mapInSteps(records, ({ issue }) => this.nodes.set(issue.identifier, unplacedNode(issue)));
    for (const { issue, blockers = [], looseLinks } of records) {
      const node = this.nodes.get(issue.identifier)!;
      node.looseLinks = looseLinks;
      this.replace(node, issue);
      for (const blocker of blockers) this.setLink(node, 'blocked_by', this.nodes.get(blocker)!, true);
      yield;
    }
  }

  private replace(node: IssueNode, after: Issue): Undo {
    const before = node.issue;
    node.issue = after;
    regroup(this.claimsBySession, node, before.claim?.session ?? null, after.claim?.session ?? null);
    if (before.claim?.tokenHash !== after.claim?.tokenHash) {
      if (before.claim) this.claimsByToken.delete(before.claim.tokenHash);
      if (after.claim) this.claimsByToken.set(after.claim.tokenHash, node);
    }
    this.followed[isFollowed(after) ? 'add' : 'delete'](node);
    regroup(this.unfinishedImports, node, before.importId, after.importId);
    if (outsiderText.of(after).waiting && isOpen(after)) this.withWaitingText.add(node);
    else if (outsiderText.of(before).waiting) this.withWaitingText.delete(node);
    if (before.parent !== after.parent) this.lazyIndexes.graph.setParent(node, this.find(after.parent ?? ''));
    this.lazyIndexes.graph.markStale(node);
    return () => this.replace(node, before);
  }

  private replaceSettings(after: Settings): Undo {
    const before = this.settings;
    this.settings = after;
    if (indexedSettings.some((name) => before[name] !== after[name])) {
      for (const node of this.nodes.values()) this.lazyIndexes.graph.markStale(node);
    }
    return () => this.replaceSettings(before);
  }

  private setLink(node: IssueNode, type: LinkType, target: IssueNode, linked: boolean): void {
    if (type === 'blocked_by') return this.lazyIndexes.graph.setBlocker(node, target, linked);
    const change = linked ? 'add' : 'delete';
    (node.looseLinks ??= new Set())[change](`${type} ${target.issue.identifier}`);
    (target.looseLinks ??= new Set())[change](
      `${type === 'related' ? type : 'duplicated_by'} ${node.issue.identifier}`,
    );
  }
}

function isFeatureEvent(event: Recorded<ProjectEvent>): event is Recorded<FeatureEvent> {
  return event.type in featureEventTypes;
}

export function byNumber(a: IssueNode, b: IssueNode): number {
  return a.issue.number - b.issue.number;
}

/** A node starts as a closed issue that nothing refers to, and is taken back to one, so that the indexes let go of it. */
function unplacedNode(issue: Issue): IssueNode {
  return new IssueNode({ ...issue, status: 'canceled', parent: null, importId: null, claim: null, parking: null });
}

function regroup(groups: Map<string, Set<IssueNode>>, node: IssueNode, from: string | null, to: string | null): void {
  if (from === to) return;
  if (from !== null && groups.get(from)!.delete(node) && groups.get(from)!.size === 0) groups.delete(from);
  if (to !== null && !groups.get(to)?.add(node)) groups.set(to, new Set([node]));
}
