import { hash } from 'node:crypto';
import { byNumber, compareInRanges, isLike, type NumberRange, rowsInRange } from './comparing.js';
import { changesIssue, IssueChanges } from './issue-changes.js';
import type { CheckedViews, Difference, LoggedEvent, ProjectionCheck } from './projection.js';

const digest = (text: string): string => hash('sha256', text, 'base64');

export class IssuesCheck implements ProjectionCheck {
  private readonly expected: IssueChanges;
  /** Of each issue's title and body, so that bodies need not stay in memory. */
  private readonly digests = new Map<number, { title: string; body: string }>();

  constructor(private readonly views: CheckedViews) {
    this.expected = new IssueChanges(views.project);
  }

  add(events: LoggedEvent[]): void {
    for (const event of events.filter(changesIssue)) this.expected.add(event);
    for (const [number, { title, body }] of this.expected.texts) {
      const before = this.digests.get(number) ?? { title: digest(''), body: digest('') };
      this.digests.set(number, {
        title: title === undefined ? before.title : digest(title),
        body: body === undefined ? before.body : digest(body),
      });
    }
    this.expected.texts.clear();
  }

  finish(last: LoggedEvent): Promise<Difference | undefined> {
    return compareInRanges(this.expected.rows.size, (range) => this.compare(range, last.position));
  }

  private async compare(range: NumberRange, head: number): Promise<Difference | undefined> {
    const { expected, views } = this;
    const labels = new Map<number, string[]>();
    for (const { number, label } of await rowsInRange(views, 'issue_labels', ['number', 'label'], range))
      labels.set(number, [...(labels.get(number) ?? []), label]);
    const texts = byNumber(await rowsInRange(views, 'issue_texts', ['number', 'title', 'body'], range));
    // Last, so that the position in each row covers the labels and the text that were read.
    const rows = byNumber(
      await rowsInRange(views, 'issues', ['project', 'number', 'status', 'assignee', 'repository', 'position'], range),
    );
    const reached = await views.storedPosition();

    for (let number = range.first; number <= range.last; number++) {
      const row = rows.get(number);
      const wanted = expected.rows.get(number);
      if (row ? row.position > head && row.position <= reached : !wanted) continue;
      const differenceIn = (table: string): Difference => ({
        position: wanted?.position ?? null,
        subject: `${table}, for ${views.project}-${number}`,
      });
      if (!isLike(wanted, row)) return differenceIn('issues');
      const wantedLabels = [...new Set(expected.labels.get(number))].map((label) => JSON.stringify(label));
      if (wantedLabels.sort().join() !== (labels.get(number) ?? []).sort().join()) return differenceIn('issue_labels');
      const text = texts.get(number);
      if (!isLike(this.digests.get(number), text && { title: digest(text.title), body: digest(text.body) }))
        return differenceIn('issue_texts');
    }
    return undefined;
  }
}
