import { type ReactNode, useState } from 'react';
import type { ForgeStatus } from '#contract/operations/forge';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Problem } from '../parts/form.js';
import { Loaded, Section } from '../parts/page.js';
import { Ago, localTime } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';
import { ConnectForge } from './forge-form.js';
import { Confirmed } from './prompts.js';
import { Trouble } from './trouble.js';

const stateChips: Record<ForgeStatus['state'], ReactNode> = {
  ok: <span className="chip good">Working</span>,
  waiting: <span className="chip parked">Waiting</span>,
  failing: <span className="chip bad">Failing</span>,
};

export function Forge(): ReactNode {
  const { role, mayWrite } = useViewer();
  const answer = useAnswer('forge_status', {});
  const sync = useCommand();
  const [isConnecting, setConnecting] = useState(false);
  const count = answer.data?.connections.length;
  return (
    <Section title="Connections" count={count}>
      <Loaded answer={answer}>
        {({ connections }) =>
          connections.length === 0 ? (
            <p className="note">
              Connect GitHub or Gitea to keep issues in step, and to deliver work as pull requests.
            </p>
          ) : (
            <ul className="panel rows">
              {connections.map((connection) => (
                <Connection key={connection.id} connection={connection} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <Problem message={sync.refusal?.message} />
      <div className="actions">
        {role === 'owner' && <button onClick={() => setConnecting(true)}>Connect a forge</button>}
        {mayWrite && !!count && (
          <button aria-disabled={sync.isRunning} onClick={() => void (sync.isRunning || sync.run('sync_forge', {}))}>
            {sync.isRunning ? 'Syncing…' : 'Sync now'}
          </button>
        )}
      </div>
      {isConnecting && <ConnectForge onClose={() => setConnecting(false)} />}
    </Section>
  );
}

function issuesInWords({ issues, label, publish }: ForgeStatus): string {
  if (!issues) return 'Not kept in step';
  const inward = label === null ? 'All come in' : `Those labelled “${label}” come in`;
  return `${inward}, and those filed in Dibs ${publish ? 'go out' : 'stay here'}`;
}

function Connection({ connection }: { connection: ForgeStatus }): ReactNode {
  const { slug, kind, webUrl, account, repository, state, problem, failingSince } = connection;
  const { syncedAt, lastChange, nextRoundAt, faults } = connection;
  const isOwner = useViewer().role === 'owner';
  const [isChanging, setChanging] = useState(false);
  const did = Object.entries(lastChange?.did ?? {}).map(([deed, times]) => `${deed}: ${times}`);
  return (
    <li className="setting">
      <div className="setting-head">
        <a className="inline" href={/^https?:/.test(webUrl) ? webUrl : undefined} target="_blank" rel="noreferrer">
          {slug}
        </a>
        <span className="muted">
          on {kind}, as {account}
          {repository && `, for ${repository}`}
        </span>
        {stateChips[state]}
        {isOwner && (
          <div className="actions">
            <button className="quiet" aria-label={`Change ${slug}`} onClick={() => setChanging(true)}>
              Change
            </button>
            <Confirmed
              verb="Disconnect"
              subject={slug}
              consequence="Its rounds end, and its credential is erased. Issues stay as they are, on both sides."
              act={(run) => run('disconnect_forge', { slug })}
            />
          </div>
        )}
      </div>
      {problem && <Trouble problem={problem} since={failingSince} />}
      {faults.map((fault) => (
        <Trouble key={fault.item} problem={`${fault.item}: ${fault.problem}`} since={fault.since} />
      ))}
      <dl className="facts">
        <dt>Issues</dt>
        <dd>{issuesInWords(connection)}</dd>
        <dt>Last in step</dt>
        <dd>{syncedAt ? <Ago at={syncedAt} /> : 'Not yet'}</dd>
        <dt>Last change</dt>
        <dd>{lastChange ? `${localTime(lastChange.at)} (${did.join(', ')})` : 'None'}</dd>
        <dt>Next round</dt>
        <dd>{nextRoundAt ? localTime(nextRoundAt) : 'None'}</dd>
      </dl>
      {isChanging && <ConnectForge earlier={connection} onClose={() => setChanging(false)} />}
    </li>
  );
}
