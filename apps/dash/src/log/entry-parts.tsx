import './log.css';
import type { ReactNode } from 'react';
import type { Change, Doer, LogEntry } from '#contract/operations/dash-log';
import { runtimeTitle } from '#contract/runtimes';
import { StatusIcon } from '../parts/icons.js';
import { localTime, withLocalTimes } from '../parts/time.js';
import { capitalized, sessionName } from '../parts/words.js';

const sentencesOfChanges: Record<string, string> = {
  IssueEdited: 'Edited it:',
  SettingsChanged: 'Changed the settings:',
};

export function By({ doer }: { doer: Doer }): ReactNode {
  const { member, keyId, keyKind, session, runtime } = doer;
  const isDash = keyKind === 'person' && session === `${keyId}:dash`;
  const program = isDash ? 'dash' : runtime;
  return (
    <span className="by" title={session ?? undefined}>
      <strong>{keyKind === 'agent' || keyKind === 'runner' ? `${member}'s ${keyKind}` : member}</strong>{' '}
      {program && <span className="chip accent">{runtimeTitle(program)}</span>}{' '}
      {!isDash && session?.includes(':') && <span className="muted">{sessionName(session)}</span>}
    </span>
  );
}

/** It holds no links, so that it can be inside a button. */
export function What({ entry }: { entry: LogEntry }): ReactNode {
  const { status, changes } = entry;
  return (
    <span className={entry.heartbeats ? 'what muted' : 'what'}>
      {status && <StatusIcon status={status} />}
      <span>
        {sentenceOf(entry)}
        {changes.map((change) => (
          <Changed key={change.field} change={change} />
        ))}
      </span>
    </span>
  );
}

function Changed({ change: { field, before, after } }: { change: Change }): ReactNode {
  const inWords = (value: string): ReactNode => (value === '' ? <i>none</i> : <bdi>{withLocalTimes(value)}</bdi>);
  return (
    <span className="change">
      {' '}
      {field}{' '}
      {before !== null && (
        <>
          from <del>{inWords(before)}</del>{' '}
        </>
      )}
      to <ins>{inWords(after)}</ins>
    </span>
  );
}

function sentenceOf({ type, sentence, changes, heartbeats }: LogEntry): string {
  if (heartbeats) return `${heartbeats.count.toLocaleString()} heartbeats since ${localTime(heartbeats.since)}`;
  if (changes.length > 0) return sentencesOfChanges[type]!;
  // The catalogue quotes a text as JSON, whose escapes read badly. The isolates keep its direction of writing to itself.
  const quoted = (_: string, text: string): string =>
    `“\u2068${text.replace(/\\(.)/g, (_, sign: string) => ('nrt'.includes(sign) ? ' ' : sign))}\u2069”`;
  const plain = withLocalTimes(sentence).replace(/[\u202a-\u202e\u2066-\u2069]/g, '');
  return capitalized(plain.replace(/"((?:[^"\\]|\\.)*)"/g, quoted));
}
