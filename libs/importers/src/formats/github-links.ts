import { fieldsOf, isFields, listOf, textOf, type Fields } from '../input/loose-values.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { RowLink } from '../rows/row.js';
import { issueUrl } from './github-issue.js';

export const linkFields = [
  ...['parent', 'parentissueurl', 'subissues', 'subissuessummary'],
  ...['blockedby', 'blocking', 'issuedependenciessummary'],
];

const howToFetch = 'Fetch them with gh 2.94 or later, and add parent,blockedBy to the fields of --json';

interface Linked {
  name: string;
  closed: boolean;
}

/** What an issue waits on: how many GitHub counts, and those that the file names. */
interface Tally {
  where?: string;
  total: number;
  open: number;
  named: Set<string>;
}

/** GitHub's own parents and blockers. Its API often only counts them, so the counts are held against the links. */
export class NativeLinks {
  private readonly tallies = { blockers: new Map<string, Tally>(), 'sub-issues': new Map<string, Tally>() };
  private readonly openIssues = new Set<string>();

  constructor(private readonly backlog: BacklogBuilder) {}

  of(issue: Fields, own: { name: string; repository: string; where: string; open: boolean }): RowLink[] {
    const linked = (value: unknown): Linked[] => this.linked(value, own.repository, own.where);
    const parents = linked(issue.parent ?? issue.parentissueurl);
    const children = linked(issue.subissues);
    const blockers = linked(issue.blockedby);
    const blocked = linked(issue.blocking);
    if (own.open) this.openIssues.add(own.name);
    if (issue.blockedby === undefined && issue.issuedependenciessummary === undefined && own.open) {
      this.backlog.warnOnce(own.where, `the file does not say what GitHub has as its blockers. ${howToFetch}`);
    }
    for (const { name } of parents) this.tally('sub-issues', name).named.add(own.name);
    for (const { name } of children) this.tally('sub-issues', own.name).named.add(name);
    for (const { name } of blocked) this.tally('blockers', name).named.add(own.name);
    for (const { name } of blockers) this.tally('blockers', own.name).named.add(name);

    const dependencies = fieldsOf(issue.issuedependenciessummary);
    const subIssues = fieldsOf(issue.subissuessummary);
    Object.assign(this.tally('blockers', own.name), {
      where: own.where,
      ...countsOf(issue.blockedby, blockers, dependencies.totalblockedby, dependencies.blockedby),
    });
    Object.assign(this.tally('sub-issues', own.name), {
      where: own.where,
      ...countsOf(issue.subissues, children, subIssues.total, Number(subIssues.total) - Number(subIssues.completed)),
    });
    return [
      ...parents.map(({ name }): RowLink => ({ type: 'parent', target: name })),
      ...children.map(({ name }): RowLink => ({ type: 'parent', target: name, reversed: true })),
      ...blockers.map(({ name, closed }): RowLink => ({ type: 'blocked_by', target: name, settled: closed })),
      ...blocked.map(({ name }): RowLink => ({ type: 'blocked_by', target: name, reversed: true })),
    ];
  }

  /** To be called once every issue is read. */
  reportMissing(): void {
    for (const [kind, tallies] of Object.entries(this.tallies)) {
      for (const [name, { where, total, open, named }] of tallies) {
        if (where === undefined) continue;
        if (total > named.size) {
          this.backlog.warnOnce(where, `GitHub counts ${kind} that the file does not name. ${howToFetch}`);
        }
        const openInFile = [...named].filter((other) => this.openIssues.has(other)).length;
        if (open > openInFile) this.backlog.withhold(name, `it has open ${kind} that are not in the file`);
      }
    }
  }

  private tally(kind: keyof NativeLinks['tallies'], name: string): Tally {
    const tally = this.tallies[kind].get(name) ?? { total: 0, open: 0, named: new Set() };
    this.tallies[kind].set(name, tally);
    return tally;
  }

  private linked(value: unknown, ownRepository: string, where: string): Linked[] {
    return nodesOf(value).flatMap((item) => {
      const fields = isFields(item) ? fieldsOf(item) : { url: item, number: item };
      const [, , repository = ownRepository, , number = textOf(fields.number)] = urlOf(fields) ?? [];
      if (ownRepository === '' && repository !== '') {
        this.backlog.warnOnce(where, 'there is no url, so its links are taken to stay in its repository. Add url');
      }
      const name = `${ownRepository && repository}#${number.replace(/^#/, '')}`;
      return number === '' ? [] : { name, closed: /^(closed|merged)$/i.test(textOf(fields.state)) };
    });
  }
}

/** From a summary where there is one. Else from the list, whose unlisted rest may be open. */
function countsOf(list: unknown, listed: Linked[], total: unknown, open: unknown): { total: number; open: number } {
  const unlisted = Math.max(0, (Number(fieldsOf(list).totalcount) || 0) - listed.length);
  const openListed = nodesOf(list).filter((item) => /^open$/i.test(textOf(fieldsOf(item).state))).length;
  const openCount = Number.isFinite(Number(open ?? NaN)) ? Number(open) : openListed + unlisted;
  return { total: Math.max(Number(total) || 0, listed.length + unlisted, openCount), open: openCount };
}

export function urlOf(issue: Fields): RegExpExecArray | null {
  return issueUrl.exec(textOf(issue.htmlurl ?? issue.url));
}

/** GraphQL puts a list under `nodes`. */
export function nodesOf(value: unknown): unknown[] {
  return listOf(isFields(value) && 'nodes' in value ? value.nodes : value);
}
