import '../issue/issue.css';
import './inbox.css';
import { type ReactNode, useEffect, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { Inbox } from '#contract/operations/questions';
import { useAnswer } from '../gateway/queries.js';
import { useMove } from '../issue/move.js';
import { Loaded, Page } from '../parts/page.js';
import { issuePath, useViewer } from '../shell/viewer.js';
import { Card } from './cards.js';
import { entriesOf, type Entry, steadied } from './entries.js';

/** A card may ask the server for its text, so a long list comes in steps. */
const entriesInStep = 20;

export function InboxPage(): ReactNode {
  const { project } = useViewer();
  const [search] = useSearchParams();
  const linked = search.get('issue')?.toUpperCase() || undefined;
  const all = search.has('all');
  const answer = useAnswer('inbox', { all }, { exact: true });
  // A notification's issue is shown even if it is for someone else, or far down a long list.
  const ofLinked = useAnswer('inbox', { identifier: linked }, { exact: true, enabled: linked !== undefined });
  const forOthers = answer.data?.forOthers ?? 0;
  const tools = (all || forOthers > 0) && (
    <Link className="button" href={`/p/${project}/inbox${all ? '' : '?all'}`}>
      {all ? 'Only mine' : `Show ${forOthers.toLocaleString()} for other people`}
    </Link>
  );
  return (
    <Page title="Inbox" tools={tools}>
      <div className="narrow inbox" key={search.toString()}>
        {linked !== undefined && (
          <Loaded answer={ofLinked}>
            {(inbox) => (
              <Entries inbox={inbox}>
                <p className="note">
                  <Link className="inline" href={issuePath(linked)}>
                    {linked}
                  </Link>{' '}
                  needs nothing from you now.
                </p>
              </Entries>
            )}
          </Loaded>
        )}
        {!(linked !== undefined && ofLinked.isPending) && (
          <Loaded answer={answer}>
            {(inbox) => (
              <Entries inbox={inbox} except={linked}>
                <p className="empty">{linked === undefined ? 'Nothing needs you.' : 'Nothing else needs you.'}</p>
              </Entries>
            )}
          </Loaded>
        )}
      </div>
    </Page>
  );
}

/** Its children stand in for an empty list. */
function Entries({ inbox, except, children }: { inbox: Inbox; except?: string; children: ReactNode }): ReactNode {
  const latest = (): Entry[] => entriesOf(inbox).filter(({ item }) => item.identifier !== except);
  const [shown, setShown] = useState(() => ({ inbox, entries: latest() }));
  if (shown.inbox !== inbox) setShown({ inbox, entries: steadied(shown.entries, latest()) });
  const [steps, setSteps] = useState(1);
  // Outside the cards, since one that has gone disables all that is in it.
  const { move, dialog } = useMove();
  const tidy = (): void => setShown({ inbox, entries: latest() });
  useEffect(() => {
    const tidyUnseen = (): void => void (document.hidden && tidy());
    document.addEventListener('visibilitychange', tidyUnseen);
    return () => document.removeEventListener('visibilitychange', tidyUnseen);
  });

  const gone = shown.entries.filter(({ isGone }) => isGone).length;
  const listed = shown.entries.slice(0, gone + steps * entriesInStep);
  const unlisted = shown.entries.length - listed.length;
  const beyond = Object.values(inbox.more).reduce((sum, count) => sum + count, 0);
  return (
    <>
      {listed.map((entry) => (
        <Card key={entry.key} entry={entry} move={move} />
      ))}
      {gone === shown.entries.length && children}
      {unlisted > 0 && (
        <button className="more" onClick={() => setSteps(steps + 1)}>
          Show more of the other {(unlisted + beyond).toLocaleString()}
        </button>
      )}
      {unlisted === 0 && beyond > 0 && (
        <p className="note">{beyond.toLocaleString()} more come as these are settled.</p>
      )}
      {gone > 0 && (
        <button className="more quiet" onClick={tidy}>
          Clear what no longer waits
        </button>
      )}
      {dialog}
    </>
  );
}
