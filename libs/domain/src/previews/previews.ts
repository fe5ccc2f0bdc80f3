import type { Arguments } from '#contract/operations';
import { type Preview, previewLimits } from '#contract/operations/previews';
import { Refusal } from '#contract/refusal';
import { isOpen, type Issue } from '../model/issue.js';
import { type Instant, iso } from '../model/time.js';
import { type DecisionContext, emit } from '../project/context.js';
import { requireInScope } from '../repositories/scope.js';
import { isPreviewOf, livePreviews } from './events.js';

// A preview runs on someone's machine. The queue knows only its address.

export function showPreview(
  context: DecisionContext,
  { identifier, id, url, commit }: Arguments<'show_preview'>,
): { expiresAt: string } {
  const { project, caller } = context;
  const node = project.node(identifier);
  const { issue } = node;
  requireInScope(caller, issue);
  if (!isOpen(issue)) throw new Refusal('NOT_ELIGIBLE', `${issue.identifier} is ${issue.status}. Stop its preview.`);

  const live = livePreviews(issue, project.now);
  const own = live.find((preview) => isPreviewOf(preview, caller.member, id));
  if (!own && live.length >= previewLimits.perIssue)
    throw new Refusal('TOO_LARGE', `${issue.identifier} shows ${live.length} previews already. Stop one of them.`);
  const expiresAt = iso(project.now + previewLimits.leaseSeconds * 1000);
  if (own?.url === url && own.commit === commit)
    emit(context, node, { type: 'PreviewRenewed', data: { id, expiresAt } });
  else
    emit(context, node, {
      type: 'PreviewStarted',
      data: { id, url, commit, machine: caller.agent.machine, expiresAt },
    });
  return { expiresAt };
}

export function endPreview(
  context: DecisionContext,
  { identifier, id }: Arguments<'end_preview'>,
): Record<never, never> {
  const { project, caller } = context;
  const node = project.node(identifier);
  if (livePreviews(node.issue, project.now).some((preview) => isPreviewOf(preview, caller.member, id)))
    emit(context, node, { type: 'PreviewEnded', data: { id } });
  return {};
}

/** Without the field where there is none, so that such an issue reads as it always has. */
export function previewsOf(issue: Issue, now: Instant): { previews?: Preview[] } {
  const previews = livePreviews(issue, now).map(({ id, expiresAt, ...preview }) => preview);
  return previews.length > 0 ? { previews } : {};
}
