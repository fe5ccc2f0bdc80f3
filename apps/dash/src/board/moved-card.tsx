import { type ReactNode, useEffect, useRef } from 'react';
import type { BoardView } from '#contract/operations/dash';
import type { IssueSummary } from '#contract/results';
import { waitInWords } from '#contract/vocabulary';
import { Sentence } from '../parts/issue-parts.js';
import { statusNames } from '../parts/words.js';

/** Takes the view and the focus to a card that was moved, and says where it went if that is not where one would look. */
export function MovedCard({ moved, columns }: { moved: IssueSummary; columns: BoardView['columns'] }): ReactNode {
  const { identifier, status, waitingFor, revision } = moved;
  const card = Object.values(columns)
    .flatMap(({ issues }) => issues)
    .find((one) => one.identifier === identifier);
  const isCurrent = !card || card.revision >= revision;
  const note = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (!isCurrent) return;
    const element = document.querySelector(`.card[aria-label="${identifier}"]`);
    element?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    (element?.querySelector<HTMLElement>('.move') ?? note.current?.querySelector('a'))?.focus();
  }, [identifier, revision, isCurrent]);

  const where = waitingFor === 'landing' ? `${statusNames[status]}, ${waitInWords.landing}` : statusNames[status];
  // Accepted work waits among the parked, which is not where it was dropped.
  const isSurprising = !card || (waitingFor === 'landing' && card.waitingFor === 'landing');
  const text = `${identifier} went to ${where}${card ? '' : ', beyond the cards shown'}.`;
  return (
    <p ref={note} role="status" className={isSurprising ? 'note' : 'only-spoken'}>
      {isSurprising ? <Sentence text={text} /> : text}
    </p>
  );
}
