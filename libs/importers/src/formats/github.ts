import { jsonRecords } from '../input/json-records.js';
import { fieldsOf, folded, isFields, listOf, textOf, type Fields } from '../input/loose-values.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { Row, RowLink } from '../rows/row.js';
import { issueUrl, priorityOf } from './github-issue.js';
import { blockersIn, type Reference } from './github-references.js';

export function readGitHub(file: TextFile, backlog: BacklogBuilder): void {
  const seen = new Set<string>();
  for (const { value, where } of jsonRecords(file, backlog)) {
    for (const issue of unwrapped(value).map(fieldsOf)) {
      const [, host, repository = '', kind = '', numberInUrl = ''] = urlOf(issue) ?? [];
      const number = textOf(issue.number).replace(/^#/, '') || numberInUrl;
      const name = number === '' ? '' : `${repository}#${number}`;
      if (issue.pullrequest || issue.headrefname || /^pull/i.test(kind)) {
        backlog.skip(where, `#${number.slice(0, 20)} is a pull request`, name);
      } else if (host !== undefined && seen.has(`${name} ${textOf(issue.title)}`)) {
        // An issue filed while the pages were being fetched pushes another onto two of them.
        backlog.skip(where, `#${number.slice(0, 20)} is listed twice`);
      } else {
        if (host !== undefined) seen.add(`${name} ${textOf(issue.title)}`);
        warnOfGaps(issue, where, backlog);
        const identity = host === undefined ? 'creation time' : { scope: host.toLowerCase() };
        backlog.add({ where, id: number, name, identity, ...contentOf(issue, repository, backlog) });
      }
    }
  }
}

/** The search API wraps each page in an object. */
export function unwrapped(value: Fields): unknown[] {
  const page = value.items ?? value.issues;
  return Array.isArray(page) && value.title === undefined ? page : [value];
}

function urlOf(issue: Fields): RegExpExecArray | null {
  return issueUrl.exec(textOf(issue.htmlurl ?? issue.url));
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

function contentOf(issue: Fields, repository: string, backlog: BacklogBuilder): Content {
  const body = textOf(issue.body).replaceAll('\r\n', '\n');
  const labels = namesOf(issue.labels);
  const state = textOf(issue.state).toLowerCase() || (issue.closed || issue.closedat ? 'closed' : 'open');
  const reason = folded(textOf(issue.statereason));
  const abandoned = state === 'closed' && { notplanned: 'not planned', duplicate: 'duplicate' }[reason];
  const link = (type: RowLink['type']) => (to: Reference) => ({
    type,
    target: `${to.repository ?? repository}#${to.number}`,
  });
  const assignees = namesOf(issue.assignees);
  return {
    title: textOf(issue.title),
    body,
    status: { text: typeof abandoned === 'string' ? abandoned : state },
    priority: priorityOf(labels, backlog.map.priorities),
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
    links: [
      ...referencesOf(issue.parent ?? issue.parentissueurl).map(link('parent')),
      ...[...referencesOf(issue.blockedby), ...blockersIn(body)].map(link('blocked_by')),
    ],
  };
}

/** GraphQL puts a list under `nodes`. */
function nodesOf(value: unknown): unknown[] {
  return listOf(isFields(value) && 'nodes' in value ? value.nodes : value);
}

function namesOf(value: unknown): string[] {
  const nameOf = (item: unknown): string => {
    const { login, name } = fieldsOf(item);
    return textOf(login ?? name ?? item);
  };
  return nodesOf(value).map(nameOf).filter(Boolean);
}

function referencesOf(value: unknown): Reference[] {
  return nodesOf(value).flatMap((item) => {
    const fields = isFields(item) ? fieldsOf(item) : { url: item, number: item };
    const [, , repository, , number = textOf(fields.number)] = urlOf(fields) ?? [];
    return number === '' ? [] : { repository, number };
  });
}
