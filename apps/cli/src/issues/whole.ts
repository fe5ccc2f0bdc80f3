import type { DibsClient } from '#contract/client';
import type { Cuttable, Issue, IssueDetail } from '#contract/results';

// The gateway cuts every result to what a model can take. A terminal or a file wants all of it.

const issueParts = ['body', 'labels', 'blockedBy', 'touches'] as const;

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
  const { truncated, rest, nextOffset, ...detail } = first;
  const textOf = async (cut: Cuttable, start: string): Promise<string> => {
    for await (const page of restOf(client, identifier, cut, (part) => part.includes('@'))) start += page.text;
    return start;
  };
  const uncut = { truncated: undefined, rest: undefined };

  for await (const page of restOf(client, identifier, first, (part) => part === 'comments'))
    detail.comments.push(...page.comments);
  for await (const page of restOf(client, identifier, first, (part) => part === 'relations'))
    detail.relations.push(...page.relations);
  for (const comment of detail.comments) Object.assign(comment, { body: await textOf(comment, comment.body) }, uncut);
  // A server of release 0.1.0 has none.
  for (const entry of detail.feedback ?? []) Object.assign(entry, { text: await textOf(entry, entry.text) }, uncut);
  if (detail.checkpoint)
    Object.assign(detail.checkpoint, { note: await textOf(detail.checkpoint, detail.checkpoint.note) }, uncut);
  if (detail.handoff !== null) detail.handoff = await textOf(first, detail.handoff);
  return { ...detail, issue: await wholeIssue(client, detail.issue) };
}
