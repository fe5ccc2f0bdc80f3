import { limits } from '#contract/limits';
import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import { type DecisionContext, emit } from '../project/context.js';
import { type MirrorContext, mirroredAs, updateMirror } from './context.js';
import { mirrorOf } from './events.js';
import type { SeenComment } from './sighting.js';
import { fittedText, plain, statusMarker } from './texts.js';

/** Takes in comments on any mirrored issues, and says how many were new. */
export function takeInComments(context: MirrorContext, comments: SeenComment[]): number {
  let count = 0;
  for (const comment of comments) {
    const node = mirroredAs(context, comment.issue);
    if (!node) continue;
    if (isStatusComment(context, node, comment)) {
      const statusComment = { id: comment.id, digest: context.mirroring.digest(plain(comment.body)) };
      updateMirror(context, node, { statusComment });
    } else if (mirrorOf(node.issue).pause === null && takeComment(context, node, comment)) count++;
  }
  return count;
}

/** Where both sides changed a field, the forge has won. Nothing that was written here is lost. */
export function keepOurs(context: DecisionContext, node: IssueNode, field: string, ours: string): void {
  const lead = `The ${field} was changed both here and on the forge, and the forge's stands. Here it was`;
  const body = ours === '' ? `${lead} removed.` : `${lead}:\n\n${ours}`;
  emit(context, node, { type: 'CommentAdded', data: { body } });
}

/** Once its id is known, a copy of it is a comment like any other. */
function isStatusComment({ project, mirroring }: MirrorContext, node: IssueNode, comment: SeenComment): boolean {
  const { statusComment, comments } = mirrorOf(node.issue);
  if (statusComment) return statusComment.id === comment.id;
  const isOwn = comment.author.toLowerCase() === mirroring.self.toLowerCase();
  const marker = statusMarker(project.prefix, comment.issue, mirroring.digest(plain(comment.body)));
  return isOwn && !(comment.id in comments) && comment.body.startsWith(marker);
}

function takeComment(context: MirrorContext, node: IssueNode, { id, body, author, createdAt }: SeenComment): boolean {
  const { comments, importedComments } = mirrorOf(node.issue);
  const { text } = fittedText(body, limits.noteBytes);
  const digest = context.mirroring.digest(text);
  if (comments[id] === digest || text === '') return false;

  const isEdit = id in comments;
  updateMirror(context, node, { comments: { [id]: digest } });
  if (!isEdit && importedComments.includes(digest)) return false;

  const said = isEdit ? fittedText(`(edited)\n\n${body}`, limits.noteBytes).text : text;
  const data = { body: said, author, writtenAt: isEdit ? undefined : createdAt, byPerson: true as const };
  emit(context, node, { type: 'CommentAdded', data });
  tellHolder(context, node.issue, `${author} commented on the forge: ${said}`);
  return true;
}
