import type { DibsClient } from '#contract/client';
import type { Cuttable, Feedback, Issue, IssueDetail } from '#contract/results';

// The gateway cuts every result to what a model can take. A terminal or a file wants all of it.

const issueParts = ['body', 'labels', 'blockedBy', 'touches'] as const;
const detailLists = ['comments', 'relations', 'ancestors', 'children', 'memories'] as const;

const isData = (part: string): boolean => part.startsWith('data@');
const isText = (part: string): boolean => part.includes('@') && !isData(part);

/** Follows one part from where a result cut it, if it did. */
async function* restOf(
  client: DibsClient,
  identifier: string,
  cut: Cuttable,
  isPart: (part: string) => boolean,
): AsyncGenerator<IssueDetail> {
  const pointers: { part?: string; offset?: number }[] = cut.rest?.map((call) => call.arguments) ?? [];
  const pointer = pointers.find(({ part = 'body' }) => isPart(part));
  for (let offset = pointer && (pointer.offset ?? 0); offset !== undefined;) {
    const page = await client.call('get_issue', { identifier, part: pointer!.part, offset });
    yield page;
    offset = page.nextOffset;
  }
}

export async function wholeIssue(client: DibsClient, cut: Issue): Promise<Issue> {
  const { truncated, rest, ...issue } = cut;
  for (const part of issueParts) {
    for await (const page of restOf(client, issue.identifier, cut, (name) => name === part)) {
      if (part === 'body') issue.body += page.issue.body;
      else issue[part] = [...issue[part], ...page.issue[part]];
    }
  }
  return issue;
}

export async function wholeDetail(client: DibsClient, identifier: string): Promise<IssueDetail> {
  const first = await client.call('get_issue', { identifier });
  const { truncated, rest, nextOffset, earlierFeedback, ...detail } = first;
  const textOf = async (cut: Cuttable, start: string, of = identifier): Promise<string> => {
    for await (const page of restOf(client, of, cut, isText)) start += page.text;
    return start;
  };
  const uncut = { truncated: undefined, rest: undefined };

  for (const list of detailLists)
    for await (const page of restOf(client, identifier, first, (part) => part === list))
      (detail[list] as unknown[]).push(...page[list]);
  if (earlierFeedback) detail.feedback = await allFeedback(client, identifier);

  for (const comment of detail.comments) Object.assign(comment, { body: await textOf(comment, comment.body) }, uncut);
  // A server of release 0.1.0 has none of these three.
  for (const entry of detail.feedback ?? []) {
    const options = await wholeOptions(client, identifier, entry);
    Object.assign(entry, { text: await textOf(entry, entry.text), options }, uncut);
  }
  for (const child of detail.children ?? [])
    if (child.note !== null) Object.assign(child, { note: await textOf(child, child.note, child.identifier) }, uncut);
  for (const ancestor of detail.ancestors ?? []) {
    for await (const page of restOf(client, ancestor.identifier, ancestor, (part) => part === 'body'))
      ancestor.body += page.issue.body;
    Object.assign(ancestor, uncut);
  }
  if (detail.checkpoint)
    Object.assign(detail.checkpoint, { note: await textOf(detail.checkpoint, detail.checkpoint.note) }, uncut);
  if (detail.handoff !== null) detail.handoff = await textOf(first, detail.handoff);
  return { ...detail, issue: await wholeIssue(client, detail.issue) };
}

async function allFeedback(client: DibsClient, identifier: string): Promise<Feedback[]> {
  const all: Feedback[] = [];
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const page: IssueDetail = await client.call('get_issue', { identifier, part: 'feedback', offset });
    all.push(...page.feedback);
    offset = page.nextOffset;
  }
  return all;
}

/** Options that were cut are in their event's data. */
async function wholeOptions(client: DibsClient, identifier: string, entry: Feedback): Promise<string[] | undefined> {
  let json = '';
  for await (const page of restOf(client, identifier, entry, isData)) json += page.text;
  return json === '' ? entry.options : (JSON.parse(json) as Pick<Feedback, 'options'>).options;
}
