import { limits } from '#contract/limits';
import { quoted } from '#contract/refusal';
import type { BacklogIssue, BacklogLink } from '../backlog.js';
import type { RowLink, SkippedRow } from './row.js';

export interface Linked {
  where: string;
  name: string;
  issue: BacklogIssue;
  links: RowLink[] | undefined;
}

interface Reports<Row> {
  /** `parks` says that the row must stay back for it. */
  leftOut(row: Row, problem: string, parks: boolean): void;
  withhold(row: Row, reason: string): void;
}

const phrases = { parent: 'parent link', blocked_by: 'blocking link', related: 'related link' };

/** Finds the rows that links name, once every row is known. */
export class LinkTable<Row extends Linked> {
  private readonly byName = new Map<string, Row>();
  private readonly byAlias = new Map<string, Row | 'several'>();
  private readonly skipped = new Map<string, SkippedRow['state']>();
  private readonly links: BacklogLink[] = [];
  private readonly seen = new Set<string>();
  private readonly counts = new Map<Linked, number>();

  /** Returns the earlier row of the same name, which keeps it. */
  register(row: Row, aliases: string[] = []): Row | undefined {
    for (const alias of aliases.map(plain)) this.byAlias.set(alias, this.byAlias.has(alias) ? 'several' : row);
    const earlier = this.byName.get(plain(row.name));
    if (!earlier) this.byName.set(plain(row.name), row);
    return earlier;
  }

  registerSkipped({ name, state }: SkippedRow): void {
    if (name !== '') this.skipped.set(plain(name), state);
  }

  named(name: string): Row | undefined {
    return this.byName.get(plain(name));
  }

  resolve(rows: readonly Row[], reports: Reports<Row>): BacklogLink[] {
    for (const row of rows) {
      for (const link of (row.links ?? []).flatMap((listed) => this.oneByOne(listed))) {
        const cause = this.add(row, link);
        const other = this.find(link.target);
        const status = typeof other === 'object' && other !== row ? other.issue.status : undefined;
        const target = quoted(link.written ?? link.target);
        if (cause !== undefined) {
          const problem = `the ${phrases[link.type]} from ${quoted(row.issue.id)} to ${target} was left out: ${cause}`;
          reports.leftOut(row, problem, other !== row && this.wouldHoldBack(link, status));
        } else if (status && link.withheldWhile?.includes(status)) {
          reports.withhold(row, `its ${link.type === 'parent' ? 'parent' : 'blocker'} ${target} is ${status}`);
        }
      }
    }
    return this.links;
  }

  /** A blocker that the file does not show as closed may be open. */
  private wouldHoldBack({ type, target, reversed, settled }: RowLink, status?: BacklogIssue['status']): boolean {
    if (reversed || settled || type === 'related' || status === 'done' || status === 'canceled') return false;
    const state = this.skipped.get(plain(target));
    return type === 'parent' ? state === 'withheld' : state !== 'closed';
  }

  private find(name: string): Row | 'several' | undefined {
    return this.named(name) ?? this.byAlias.get(plain(name));
  }

  private oneByOne(link: RowLink): RowLink[] {
    const { type, reversed, parts } = link;
    return parts && !this.find(link.target) ? parts.map((target) => ({ type, target, reversed })) : [link];
  }

  /** Returns why the link cannot be kept. */
  private add(row: Linked, { type, target, reversed }: RowLink): string | undefined {
    const other = this.find(target);
    if (!other) return this.skipped.has(plain(target)) ? 'that row was skipped' : 'that row is missing';
    if (other === 'several') return 'several rows have that name';
    if (other === row) return 'it points at its own row';
    const [from, to] = reversed ? [other.issue.key, row.issue.key] : [row.issue.key, other.issue.key];
    // Exports list a link on both of its rows.
    const signature = type === 'related' && to < from ? type + to + from : type + from + to;
    if (this.seen.has(signature)) return undefined;
    const count = (end: Linked): number => this.counts.get(end) ?? 0;
    if (Math.max(count(row), count(other)) >= limits.links) return `an issue has at most ${limits.links} links`;
    for (const end of [row, other]) this.counts.set(end, count(end) + 1);
    this.seen.add(signature);
    this.links.push({ from, to, type });
    return undefined;
  }
}

function plain(name: string): string {
  return name.normalize().toLowerCase();
}
