import { hostname } from 'node:os';
import { isClosed } from '#agent/claims/worktree-reports';
import type { PreviewRecord } from '#agent/previews/records';
import type { DibsClient } from '#contract/client';
import { previewLimits } from '#contract/operations/previews';
import { Refusal } from '#contract/refusal';

/** Two renewals may fail before the address goes. */
const renewEveryMs = (previewLimits.leaseSeconds * 1000) / 3;
const callTimeoutMs = 10_000;

/** A host's line to the queue. A preview goes on while the server is away. */
export class IssueLine {
  private shownAtMs = -Infinity;

  constructor(
    private readonly client: DibsClient,
    private readonly record: PreviewRecord,
    private readonly signal: AbortSignal,
  ) {}

  /** Keeps the address on the issue. Resolves to a warning if it could not. */
  async show(url: string): Promise<string[]> {
    const { identifier, commit } = this.record.order;
    try {
      const preview = { identifier, id: this.record.id, url, commit };
      await this.client.call('show_preview', preview, this.deadline());
      this.shownAtMs = Date.now();
      return [];
    } catch (error) {
      return [`${identifier} does not show the address. ${(error as Error).message}`];
    }
  }

  /** If the server is away, only `dibs preview list` has it. */
  async tellFailure(cause: string): Promise<void> {
    const { identifier, commit } = this.record.order;
    // Indented, so that Markdown leaves the app's output as it is.
    const details = `${cause}\nLog: ${this.record.log}`.replace(/^/gm, '    ');
    const body = `The preview of ${commit.slice(0, 12)} did not start on ${hostname()}.\n\n${details}`;
    await this.client
      .call('save_comment', { identifier, body }, AbortSignal.timeout(callTimeoutMs))
      .catch(() => undefined);
  }

  /** Renews the address when that is due. Resolves to whether the preview has lost its purpose. */
  async isOver(url: string | undefined): Promise<boolean> {
    const { identifier } = this.record.order;
    try {
      const { issue, previews = [] } = await this.client.call('get_issue', { identifier }, this.deadline());
      if (isClosed(issue.status)) return true;
      // A closing and a reopening may both have come since the last look.
      const isShown = previews.some((preview) => preview.url === url);
      if (url && (!isShown || Math.abs(Date.now() - this.shownAtMs) > renewEveryMs)) await this.show(url);
      return false;
    } catch (error) {
      return error instanceof Refusal && (error.code === 'UNAUTHORIZED' || error.code === 'NOT_FOUND');
    }
  }

  private deadline(): AbortSignal {
    return AbortSignal.any([this.signal, AbortSignal.timeout(callTimeoutMs)]);
  }
}
