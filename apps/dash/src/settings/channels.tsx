import { type ReactNode, useState } from 'react';
import { type ChannelFormat, channelFormats, defaultNoticeKinds, type NoticeKind } from '#contract/notifications';
import type { ChannelStatus } from '#contract/operations/notifications';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Field, type FieldText, Form, Options, Problem } from '../parts/form.js';
import { Sentence } from '../parts/issue-parts.js';
import { Loaded, Section } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';
import { Choices, chosenIn } from './choices.js';
import { Confirmed, ShownOnce } from './prompts.js';
import { Trouble } from './trouble.js';

const kindNames: Record<NoticeKind, string> = {
  question: 'Questions',
  approval: 'Approvals',
  review: 'Reviews',
  held: 'Holds',
  drained: 'No work left',
  lapsed: 'Lapses',
  done: 'Done',
};

const stateNames: Record<ChannelStatus['state'], string> = { ok: 'Working', failing: 'Failing', off: 'Off' };

export function Channels(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const answer = useAnswer('list_channels', {}, { enabled: isOwner });
  if (!isOwner) return <p className="note">Only an owner sees and changes where notifications go.</p>;
  return (
    <>
      <Section title="Channels" count={answer.data?.channels.length}>
        <Loaded answer={answer}>
          {({ channels }) =>
            channels.length === 0 ? (
              <p className="note">Nobody is told when something needs a person.</p>
            ) : (
              <ul className="panel rows">
                {channels.map((channel) => (
                  <Channel key={channel.id} {...channel} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Section>
      <NewChannel />
    </>
  );
}

function Channel({ id, format, kinds, hint, state, problem, failingSince }: ChannelStatus): ReactNode {
  const command = useCommand();
  const [outcome, setOutcome] = useState<string>();
  const test = async (): Promise<void> => {
    setOutcome('Sending…');
    const [result] = (await command.run('test_channels', { id }))?.tests ?? [];
    setOutcome(result && (result.delivered ? 'The test arrived.' : `The test did not arrive. ${result.problem}`));
  };
  return (
    <li className="setting">
      <div className="setting-head">
        <strong>{format}</strong> <code>{hint}</code> <span className="muted">{id}</span>
        <span className={`chip ${state === 'ok' ? 'good' : 'bad'}`}>{stateNames[state]}</span>
        <div className="actions">
          <button className="quiet" aria-label={`Test ${id}`} onClick={() => void test()}>
            Test
          </button>
          <Confirmed
            verb="Remove"
            subject={id}
            consequence="Nothing more is sent there, and its address is erased."
            act={(run) => run('remove_channel', { id })}
          />
        </div>
      </div>
      <p className="muted">{kinds.map((kind) => kindNames[kind]).join(', ')}</p>
      {problem && <Trouble problem={problem} since={failingSince} />}
      {outcome && (
        <p role="status">
          <Sentence text={outcome} />
        </p>
      )}
      <Problem message={command.refusal?.message} />
    </li>
  );
}

function NewChannel(): ReactNode {
  const command = useCommand();
  const [secret, setSecret] = useState<string | null>();
  const add = async (text: FieldText, form: HTMLFormElement): Promise<void> => {
    const format = (text('format') || undefined) as ChannelFormat | undefined;
    const kinds = chosenIn(form, 'kinds') as NoticeKind[];
    const added = await command.run('add_channel', { url: text('url'), format, kinds });
    if (added) form.reset();
    setSecret(added?.secret);
  };
  return (
    <Section title="Add a channel">
      <Form className="form panel padded" command={command} onSubmit={add} submit="Add channel">
        <div className="fields">
          <Field
            label="Address"
            hint="A webhook of Slack, Discord or your own, or a topic of ntfy. It is never shown again."
          >
            <input name="url" type="url" required autoComplete="off" />
          </Field>
          <Field label="Format">
            <select name="format">
              <option value="">by the address</option>
              <Options values={channelFormats} />
            </select>
          </Field>
        </div>
        <Choices legend="Tell of" name="kinds" labels={kindNames} chosen={defaultNoticeKinds} />
      </Form>
      {secret && (
        <ShownOnce title="The webhook's signing secret" secret={secret} onClose={() => setSecret(null)}>
          Your receiver checks the signature of each request with it.
        </ShownOnce>
      )}
    </Section>
  );
}
