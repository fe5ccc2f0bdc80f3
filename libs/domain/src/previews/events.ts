import type { Preview } from '#contract/operations/previews';
import { type Correction, movedDeadline, movedStart } from '../model/clock.js';
import { issueEventType } from '../model/events.js';
import { FeatureState, isOpen, type Issue, none } from '../model/issue.js';
import { type Instant, iso } from '../model/time.js';

export interface ShownPreview extends Preview {
  id: string;
  expiresAt: Instant;
}

const previews = new FeatureState<ShownPreview[]>('previews', none);

/** Oldest first. A lease ends at its time, with no event. */
export function livePreviews(issue: Issue, now: Instant): ShownPreview[] {
  return previews.of(issue).filter(({ expiresAt }) => expiresAt > now);
}

export function isPreviewOf(preview: ShownPreview, member: string, id: string): boolean {
  return preview.by === member && preview.id === id;
}

export const previewEvents = {
  PreviewStarted: issueEventType<{ id: string; url: string; commit: string; machine?: string; expiresAt: string }>({
    version: 2,
    words: ({ url, commit }) => `started a preview of ${commit.slice(0, 12)} at ${url}`,
    isBookkeeping: true,
    evolve(issue, { at, actor, data: { id, url, commit, machine = null, expiresAt } }) {
      const others = livePreviews(issue, at).filter((other) => !isPreviewOf(other, actor.member, id));
      const times = { startedAt: iso(at), expiresAt: Date.parse(expiresAt) };
      previews.set(issue, [...others, { id, url, commit, machine, by: actor.member, ...times }]);
    },
  }),
  PreviewRenewed: issueEventType<{ id: string; expiresAt: string }>({
    version: 2,
    words: ({ expiresAt }) => `kept a preview's address until ${expiresAt}`,
    isBookkeeping: true,
    evolve(issue, { actor, data }) {
      const renewed = (preview: ShownPreview): ShownPreview =>
        isPreviewOf(preview, actor.member, data.id) ? { ...preview, expiresAt: Date.parse(data.expiresAt) } : preview;
      previews.set(issue, previews.of(issue).map(renewed));
    },
  }),
  PreviewEnded: issueEventType<{ id: string }>({
    version: 2,
    words: () => 'stopped a preview',
    isBookkeeping: true,
    evolve(issue, { actor, data: { id } }) {
      const others = previews.of(issue).filter((other) => !isPreviewOf(other, actor.member, id));
      previews.set(issue, others);
    },
  }),
};

/** A closing, by any event, takes the addresses away. */
export function followPreviews(issue: Issue): void {
  if (!isOpen(issue) && previews.of(issue).length > 0) previews.set(issue, none);
}

export function retimePreviews(issue: Issue, correction: Correction): void {
  const moved = (preview: ShownPreview): ShownPreview => ({
    ...preview,
    startedAt: iso(movedStart(Date.parse(preview.startedAt), correction)),
    expiresAt: movedDeadline(preview.expiresAt, correction),
  });
  if (previews.of(issue).length > 0) previews.set(issue, previews.of(issue).map(moved));
}
