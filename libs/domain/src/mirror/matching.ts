import type { IssueNode } from '../indexes/issue-node.js';
import { emit } from '../project/context.js';
import { pause } from './closing.js';
import { linkSource, type MirrorContext, mirroredAs, updateMirror } from './context.js';
import { forgeFormat, mirrorLinkOf, mirrorOf, numberSource } from './events.js';
import { fitted, type SeenIssue } from './sighting.js';
import { identifierInMarker, issueMarker } from './texts.js';

// Which Dibs issue a forge issue is.

const clockSkewMs = 5 * 60_000;

/** A number alone is not enough: another repository can take the name, or be connected as the moved one. */
const identitySource = ({ mirroring }: MirrorContext, { number, createdAt }: SeenIssue): [string, string] => [
  'forge-issue',
  `${mirroring.remote}#${number} ${createdAt}`,
];

/** Lets go of the issues whose numbers now belong to others, before either could be written over the other. */
export function dropReplaced(context: MirrorContext, issues: SeenIssue[]): void {
  for (const seen of issues) {
    const linked = mirroredAs(context, seen.number);
    if (!linked || linked === context.project.imported(...identitySource(context, seen))) continue;
    pause(context, linked, 'gone');
    updateMirror(context, linked, { isReplaced: true });
  }
}

/** Looks for the issue among those that are linked, and those that were being published. */
export function matcher(context: MirrorContext): (seen: SeenIssue) => IssueNode | undefined {
  let unconfirmed: IssueNode[] | undefined;
  return (seen) => {
    const linked = context.project.imported(...identitySource(context, seen));
    if (linked || seen.author.toLowerCase() !== context.mirroring.self.toLowerCase()) return linked;
    // One that was closed meanwhile may be in the archive.
    const named = context.project.find(identifierInMarker(seen.body) ?? '');
    unconfirmed ??= beingPublished(context);
    return [...(named ? [named] : []), ...unconfirmed].find((node) => isPublishedAs(context, node, seen));
  };
}

export function importedAs({ project }: MirrorContext, importKeys: string[]): IssueNode | undefined {
  return importKeys.map((key) => project.imported(forgeFormat, key)).find((node) => node && !mirrorLinkOf(node.issue));
}

export function link(context: MirrorContext, node: IssueNode, seen: SeenIssue, importKeys: string[]): void {
  const { remote, repo } = context.mirroring;
  const { number, url } = seen;
  const freeKeys = importKeys.filter((key) => !context.project.imported(forgeFormat, key));
  const sources = [
    linkSource(remote, number),
    identitySource(context, seen),
    numberSource(number),
    ...freeKeys.map((key): [string, string] => [forgeFormat, key]),
  ];
  emit(context, node, { type: 'IssueMirrored', data: { remote, repo, number, url, sources } });
  // At a new address the status comment's id may be somebody else's. Its marker finds it again.
  updateMirror(context, node, { isReplaced: false, statusComment: null });
}

function beingPublished({ project, mirroring }: MirrorContext): IssueNode[] {
  return [...project.nodes.values()].filter(({ issue }) => mirrorOf(issue).publishing?.remote === mirroring.remote);
}

/** By its marker, or else by its title and age, since someone may have rewritten the body meanwhile. */
function isPublishedAs({ mirroring }: MirrorContext, node: IssueNode, seen: SeenIssue): boolean {
  const { publishing, sending } = mirrorOf(node.issue);
  if (publishing?.remote !== mirroring.remote) return false;
  if (seen.body.includes(issueMarker(node.issue.identifier, publishing.nonce))) return true;
  const isNewEnough = Date.parse(seen.createdAt) >= Date.parse(publishing.at) - clockSkewMs;
  return isNewEnough && sending?.title?.theirs === fitted(mirroring, seen).theirs.title;
}
