import { type AuditProblem, type LogHead, notedHeadPattern, type Verification } from '#contract/operations/audit';
import { Directory } from '../directory/directory.js';
import type { DirectoryEvent } from '../directory/events.js';
import { correctionOf, isClockCorrected } from '../model/clock.js';
import { projectLog } from '../model/events.js';
import type { Recorded } from '../model/log-state.js';
import type { ProjectEvent } from '../project/catalogue.js';
import { Project } from '../project/project.js';
import { Chain, type ChainHash, type Link } from './chain.js';
import { breachInDirectory, breachInProject } from './invariants.js';

/** The prefix of a project's log, and nothing for any other. */
export function prefixOfLog(log: string): string | undefined {
  return log.startsWith(projectLog('')) ? log.slice(projectLog('').length) : undefined;
}

export const notedHead = ({ log, position, hash }: LogHead): string => `${log}:${position}:${hash}`;

/** Replays logs, one after another, and keeps the first problem of each kind in each. */
export class Verifier {
  private readonly heads: LogHead[] = [];
  private readonly problems: AuditProblem[] = [];
  /** The heads noted earlier that have not been met yet, by hash. */
  private readonly awaited = new Map<string, Partial<LogHead>>();
  private chain: Chain | undefined;
  /** Dropped at the first breach, after which the fold would mean nothing. */
  private state: Project | Directory | undefined;

  constructor(
    private readonly chainHash: ChainHash,
    noted: readonly string[] = [],
  ) {
    for (const text of noted) {
      const [, log, position, hash = text] = notedHeadPattern.exec(text) ?? [];
      this.awaited.set(hash, log === undefined ? {} : { log, position: Number(position) });
    }
  }

  startLog(log: string): void {
    const prefix = prefixOfLog(log);
    this.state = prefix === undefined ? new Directory() : new Project(prefix);
    this.chain = new Chain(log, this.chainHash);
    this.heads.push(this.chain.head);
  }

  /** Returns the event as long as the log is sound. */
  add(link: Link): Recorded | undefined {
    if (!this.chain) return undefined;
    const { head } = this.chain;
    const event = this.chain.add(link);
    if (typeof event === 'string') {
      const position = head.position + 1;
      this.report({ check: 'chain', log: head.log, position, message: `Event ${position} of ${head.log} ${event}.` });
      return (this.chain = undefined);
    }
    const { log = head.log, position = head.position } = this.awaited.get(head.hash) ?? {};
    if (log === head.log && position === head.position) this.awaited.delete(head.hash);

    const breach = this.state && replay(this.state, event);
    if (breach === undefined) return this.state && event;
    const message = `Event ${event.position} of ${head.log}, ${event.type}, ${breach}.`;
    this.report({ check: 'invariant', log: head.log, position: event.position, message });
    return (this.state = undefined);
  }

  /** Brings the indexes up to date. Otherwise the first claim after a large import does all of that at once. */
  settle(): void {
    if (this.state instanceof Project) this.state.settle();
  }

  report(problem: AuditProblem): void {
    this.problems.push(problem);
  }

  finish(): Verification {
    const problems = [...this.problems, ...[...this.awaited].map(([hash, head]) => this.unmet(hash, head))];
    const heads = this.heads.toSorted((a, b) => (a.log < b.log ? -1 : 1));
    return { ok: problems.length === 0, heads, problems };
  }

  private unmet(hash: string, { log, position }: Partial<LogHead>): AuditProblem {
    const reached = this.heads.find((head) => head.log === log)?.position;
    const cause =
      position === undefined
        ? `No event that was checked has the hash ${hash}: its log was rewritten or shortened`
        : reached === undefined
          ? `${log} is not among the logs that were checked`
          : reached < position
            ? `${log} had ${position} events, and now holds only as far as ${reached}: it was shortened or damaged`
            : `Event ${position} of ${log} no longer has the noted hash: the log was rewritten at or before it`;
    return { check: 'expected', log: log ?? null, position: position ?? null, message: `${cause}.` };
  }
}

function replay(state: Project | Directory, event: Recorded): string | undefined {
  try {
    const { from, to } = isClockCorrected(event) ? correctionOf(event) : { from: event.at, to: event.at };
    if (!(from >= state.now)) return 'is earlier than the event before it';
    if (to !== event.at) return 'corrects the clock to another time than its own';
    state.advanceTo(event.at);
    const breach =
      state instanceof Project
        ? breachInProject(state, event as Recorded<ProjectEvent>)
        : breachInDirectory(state, event as Recorded<DirectoryEvent>);
    if (breach === undefined) state.replay(event as never);
    return breach;
  } catch (error) {
    return `cannot be replayed (${(error as Error).message})`;
  }
}
