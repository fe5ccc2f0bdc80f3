import { quoted } from '#contract/refusal';
import { jsonRecords, rowsIn } from '../input/json-records.js';
import { fieldsOf, folded, isTrue, textOf, type Fields } from '../input/loose-values.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { Row, RowLink } from '../rows/row.js';
import { setAsideByLabel, setAsideRemark } from '../rows/set-aside.js';
import { priorityOf } from './github-issue.js';
import { linkFields, NativeLinks, nodesOf, urlOf } from './github-links.js';
import { blockersIn, type Reference } from './github-references.js';

const fieldsRead = new Set([
  ...['number', 'url', 'htmlurl', 'title', 'body', 'state', 'statereason', 'closed', 'labels', 'assignee', 'assignees'],
  ...['createdat', 'comments', 'ispinned', ...linkFields],
]);

export function readGitHub(file: TextFile, backlog: BacklogBuilder): void {
  const seen = new Set<string>();
  const native = new NativeLinks(backlog);
  for (const { value, where } of jsonRecords(file, backlog)) {
    for (const record of rowsIn(value)) {
      const issue = fieldsOf(record);
      const open = stateOf(issue) === 'open';
      const [, host, repository = '', kind = '', numberInUrl = ''] = urlOf(issue) ?? [];
      const number = textOf(issue.number).replace(/^#/, '') || numberInUrl;
      const name = number === '' ? '' : `${repository}#${number}`;
      if (issue.pullrequest || issue.headrefname || /^pull/i.test(kind)) {
        backlog.skip(where, `#${number.slice(0, 20)} is a pull request`, { name, state: open ? 'open' : 'closed' });
      } else if (host !== undefined && seen.has(`${name} ${textOf(issue.title)}`)) {
        // An issue filed while the pages were being fetched pushes another onto two of them.
        backlog.skip(where, `#${number.slice(0, 20)} is listed twice`);
      } else {
        if (host !== undefined) seen.add(`${name} ${textOf(issue.title)}`);
        warnOfGaps(issue, where, backlog);
        const identity = host === undefined ? 'creation time' : { scope: host.toLowerCase() };
        const content = contentOf(issue, backlog);
        const stated = [content.title, content.body].flatMap(blockersIn);
        const links = withStatedBlockers(native.of(issue, { name, repository, where, open }), stated, repository);
        backlog.add({ where, id: number, name, identity, ...content, links });
        backlog.leaveOutFields(record, fieldsRead);
      }
    }
  }
  native.reportMissing();
}

function stateOf(issue: Fields): string {
  return textOf(issue.state).toLowerCase() || (issue.closed || issue.closedat ? 'closed' : 'open');
}

function warnOfGaps(issue: Fields, where: string, backlog: BacklogBuilder): void {
  if (issue.state === undefined && issue.closed === undefined && issue.closedat === undefined) {
    backlog.warnOnce(where, 'there is no state, so the issue counts as open. Add state to the fields of gh --json');
  }
  if (issue.number === undefined && !urlOf(issue)) {
    backlog.warnOnce(where, 'there is no number, so no link can reach the issue. Add number and url to gh --json');
  }
  if (typeof issue.comments === 'number' && issue.comments > 0) {
    backlog.warnOnce(where, 'its comments are not in the file. For those, use gh issue list --json with comments');
  }
}

type Content = Omit<Row, 'where' | 'id' | 'identity'>;

function contentOf(issue: Fields, backlog: BacklogBuilder): Content {
  const body = textOf(issue.body).replaceAll('\r\n', '\n');
  const labels = namesOf(issue.labels);
  const state = stateOf(issue);
  const reason = folded(textOf(issue.statereason));
  const abandoned = state === 'closed' && { notplanned: 'not planned', duplicate: 'duplicate' }[reason];
  const assignees = namesOf(issue.assignees);
  return {
    title: textOf(issue.title),
    body,
    status: { text: typeof abandoned === 'string' ? abandoned : state },
    priority: priorityOf(labels, backlog.map.priorities),
    work: !isTrue(issue.ispinned) && !/^epic$/i.test(namesOf(issue.issuetype ?? issue.type)[0] ?? ''),
    withheld: whyWithheld(issue, labels, backlog),
    labels,
    assignees: assignees.length > 0 ? assignees : namesOf(issue.assignee),
    created: textOf(issue.createdat),
    comments: nodesOf(issue.comments)
      .map(fieldsOf)
      .map(({ body, author, user, createdat }) => ({
        body: textOf(body),
        author: namesOf(author ?? user)[0],
        at: textOf(createdat),
      })),
  };
}

/** GitHub has only open and closed, so people say the rest with labels, milestones, boards and titles. */
function whyWithheld(issue: Fields, labels: string[], { map }: BacklogBuilder): string | undefined {
  const columns = nodesOf(issue.projectitems).flatMap((item) => namesOf(fieldsOf(item).status));
  const milestone = textOf(fieldsOf(issue.milestone).title);
  const remark = setAsideRemark(textOf(issue.title), map);
  // "(blocked by #12)" becomes a link, which ends when #12 is closed.
  const parks = remark !== undefined && blockersIn(remark).length === 0;
  return (
    setAsideByLabel([...labels, ...columns, milestone].filter(Boolean), map) ??
    (parks ? `its title says ${quoted(remark)}` : undefined)
  );
}

/** GitHub's own link comes first, since it knows whether the blocker is closed. */
function withStatedBlockers(links: RowLink[], blockers: Reference[], repository: string): RowLink[] {
  const known = new Set(
    links.filter((link) => link.type === 'blocked_by' && !link.reversed).map(({ target }) => target),
  );
  const stated = blockers.map((blocker) => `${blocker.repository ?? repository}#${blocker.number}`);
  return [
    ...links,
    ...stated.filter((target) => !known.has(target)).map((target): RowLink => ({ type: 'blocked_by', target })),
  ];
}

function namesOf(value: unknown): string[] {
  const nameOf = (item: unknown): string => {
    const { login, name } = fieldsOf(item);
    return textOf(login ?? name ?? item);
  };
  return nodesOf(value).map(nameOf).filter(Boolean);
}
