import { chosenServer } from '#agent/connection';
import { previewHandover } from '#agent/previews/at-handover';
import type { PreviewedWork } from '#agent/previews/start';
import type { Outcome, RunnerContext } from '../context.js';

/** Work that a job leaves for a review or a landing gets a preview, if this machine's settings ask for one. */
export async function previewAfterJob(
  { client, repository, options, say }: RunnerContext,
  work: PreviewedWork,
  { outcome }: Pick<Outcome, 'outcome'>,
): Promise<void> {
  if (outcome !== 'in-review' && outcome !== 'awaiting-landing') return;
  const context = { client, repository, server: chosenServer(repository.mainCheckout), jobSetup: options.setup };
  for (const warning of await previewHandover(context, work)) say(warning);
}
