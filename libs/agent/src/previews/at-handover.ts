import type { Status } from '#contract/vocabulary';
import { rethrowBugs } from '#workspace/files';
import type { RepositoryContext } from '../claims/context.js';
import { isClosed } from '../claims/worktree-reports.js';
import { previewSettingsOf } from '../home/preview-settings.js';
import { type PreviewContext, type PreviewedWork, startPreview } from './start.js';

/** Starts a preview if this machine's settings ask for one. It never fails the handover, and resolves to warnings. */
export async function previewHandover(context: PreviewContext, work: PreviewedWork): Promise<string[]> {
  try {
    if (previewSettingsOf(context.repository.mainCheckout).onHandover)
      await startPreview(context, { ...work, isOfHandover: true });
    return [];
  } catch (error) {
    rethrowBugs(error);
    return [`No preview of ${work.identifier} was started. ${error.message}`];
  }
}

/** The same after an agent's or a person's call. `handedOver` is the commit, if the caller is its author. */
export async function previewAuthorsHandover(
  { repository, ...context }: RepositoryContext,
  { identifier, branch, status }: { identifier: string; branch: string; status: Status },
  handedOver: string | undefined,
): Promise<string[]> {
  // The `dibs run` that started this worker starts previews itself.
  if (!repository || !handedOver || isClosed(status) || process.env.DIBS_STEP) return [];
  return previewHandover({ ...context, repository }, { identifier, branch, commit: handedOver });
}
