import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import type { ClaimSummary } from '#contract/results';
import { refresh, useAnswer, useCommand } from '../gateway/queries.js';
import { localTime, serverNow } from '../parts/time.js';
import { issuePath } from './viewer.js';
import { warnOf } from './write-warnings.js';

/** The page's idea of the server's time is behind by as long as a message takes. */
const clockSlackMs = 5000;

/** What the person holds in the Dash, and until when. Their own actions refresh the list, so it costs others nothing. */
export function OwnClaims(): ReactNode {
  const claims = useAnswer('whoami', {}, { source: 'directory' }).data?.claims;
  return claims?.map((claim) => <OwnClaim key={claim.identifier} {...claim} />);
}

function OwnClaim({ identifier, status, claimedAt, claimExpiresAt }: ClaimSummary): ReactNode {
  const command = useCommand();
  const { data, isFetchedAfterMount } = useAnswer('check_claim', { identifier });
  const hasEnded = isFetchedAfterMount && data?.youHold === false;
  const endsAt = (data?.holder?.claimedAt === claimedAt && data.holder.claimExpiresAt) || claimExpiresAt;
  const column = status === 'review' ? 'the reviewers' : 'To do';
  useEffect(() => {
    if (!hasEnded) return;
    if (serverNow() + clockSlackMs >= Date.parse(endsAt))
      warnOf([`Your claim on ${identifier} ran out at ${localTime(endsAt)}, so it went back to ${column}.`]);
    void refresh('directory');
  }, [hasEnded, identifier, endsAt, column]);

  return (
    !hasEnded && (
      <p className="banner" role="status">
        You hold {status === 'review' && 'the review of '}
        <Link className="inline" href={issuePath(identifier)}>
          {identifier}
        </Link>{' '}
        until {localTime(endsAt)}. Then it goes back to {column}.{' '}
        <button onClick={() => void command.run('heartbeat', { identifier })}>Renew</button> {command.refusal?.message}
      </p>
    )
  );
}
