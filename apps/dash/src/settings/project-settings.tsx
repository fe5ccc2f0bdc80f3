import { type ReactNode, useState } from 'react';
import type { Input } from '#contract/operations';
import { deliveries, schedules, type Settings } from '#contract/settings';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Field, Form, linesOf, Options } from '../parts/form.js';
import { Loaded, Section } from '../parts/page.js';
import { spelledOut } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';

type Name = keyof Settings;
type Typed = Partial<Record<Name, string>>;

/** A setting that is not named here is still shown, without a hint. */
const hints: Record<string, string> = {
  leaseSeconds: 'How long a claim lasts without a sign of life.',
  laneSeconds: "How long a lapsed issue stays in its holder's lane.",
  holdSeconds: 'How long an active worktree holds its issue back.',
  reviewDueSeconds: 'After this, a review is overdue.',
  idleSeconds: 'The proxy stops renewing an idle claim after this.',
  sessionClaimCap: 'The most claims of one agent session.',
  maxReclaims: 'Lapses in a row that park an issue.',
  reviewBy: 'Who counts as someone else than the author.',
  reviewLimit: 'Fresh work pauses at this many ready reviews. Empty is off.',
  duplicateCheck: 'Agents must read look-alikes before they file.',
  requireReview: 'Only a reviewer sets an issue to done.',
  requireVerify: "Review and done need a runner's passing check.",
  waitForMerge: 'Dependents wait until the branch is merged.',
  delivery:
    'With land, a lander tests and merges finished work. With pr, it goes out as a pull request. With manual, you merge.',
  mergeApproval: 'With person, each merge waits in the Inbox. That is the default with pr.',
  mergeMethod: 'A merge commit, or one squashed commit.',
  dashUrl: 'Where people reach the Dash, for the links in notifications.',
  forgePollSeconds: 'The pause between two rounds with a forge.',
  schedule:
    'Among issues of equal priority, oldest takes the oldest and never shares a file. Throughput takes what holds up the most work, and shares a file rather than leave agents idle, which can cost a merge conflict.',
  overlapIgnore: 'Paths that never count as overlap, one a line.',
  rules: 'Text handed over with each claim.',
};

const choices: Partial<Record<Name, readonly string[]>> = {
  reviewBy: ['auto', 'member', 'session'],
  schedule: schedules,
  delivery: deliveries,
  mergeApproval: ['auto', 'person'],
  mergeMethod: ['merge', 'squash'],
};

/** The groups that have a form of their own. Every other setting is in `queue`. */
const groups = {
  scheduling: ['schedule', 'reviewDueSeconds', 'reviewLimit', 'overlapIgnore'],
  delivery: ['delivery', 'mergeApproval', 'mergeMethod', 'requireVerify', 'waitForMerge'],
  links: ['dashUrl'],
  rounds: ['forgePollSeconds'],
} satisfies Record<string, Name[]>;

type Group = keyof typeof groups | 'queue';

function namesIn(group: Group, settings: Settings): Name[] {
  if (group !== 'queue') return groups[group];
  const elsewhere: Name[] = Object.values(groups).flat();
  return (Object.keys(settings) as Name[]).filter((name) => !elsewhere.includes(name));
}

const isLong = (name: Name): boolean => name === 'rules' || name === 'overlapIgnore';

/** The API reads numbers and booleans from text. */
function changesOf(typed: Typed): Input<'change_settings'> {
  const entries = Object.entries(typed).map(([name, text]) => [name, name === 'overlapIgnore' ? linesOf(text) : text]);
  const clear = Object.keys(typed).filter((name) => typed[name as Name]!.trim() === '');
  return { ...Object.fromEntries(entries.filter(([name]) => !clear.includes(name as Name))), clear } as object;
}

export function ProjectSettings({ group }: { group: Group }): ReactNode {
  return (
    <Loaded answer={useAnswer('get_settings', {})}>
      {({ settings }) => <SettingsForm group={group} settings={settings} />}
    </Loaded>
  );
}

function SettingsForm({ group, settings }: { group: Group; settings: Settings }): ReactNode {
  const { role, project } = useViewer();
  const command = useCommand();
  // Only what was typed is sent, so another owner's change to another setting stands.
  const [typed, setTyped] = useState<Typed>({});
  const [isSaved, setSaved] = useState(false);
  const save = async (): Promise<void> => {
    if (!(await command.run('change_settings', changesOf(typed)))) return;
    setTyped({});
    setSaved(true);
  };

  const controlOf = (name: Name): ReactNode => {
    const stored = settings[name];
    const shared = {
      value: typed[name] ?? (Array.isArray(stored) ? stored.join('\n') : String(stored ?? '')),
      disabled: role !== 'owner',
      onChange: ({ target }: { target: { value: string } }) => {
        setTyped({ ...typed, [name]: target.value });
        setSaved(false);
      },
    };
    if (name === 'dashUrl') return <input type="url" {...shared} />;
    if (isLong(name)) return <textarea rows={4} {...shared} disabled={false} readOnly={shared.disabled} />;
    if (typeof stored !== 'boolean' && !choices[name])
      return <input type="number" min={1} step="any" required={name !== 'reviewLimit'} {...shared} />;
    return (
      <select {...shared}>
        {choices[name] ? (
          <Options values={choices[name]} />
        ) : (
          <>
            <option value="true">on</option>
            <option value="false">off</option>
          </>
        )}
      </select>
    );
  };
  const fields = (long: boolean): ReactNode => {
    const names = namesIn(group, settings).filter((name) => isLong(name) === long);
    if (names.length === 0) return null;
    return (
      <div className="fields">
        {names.map((name) => (
          <Field key={name} label={spelledOut(name)} hint={hints[name]}>
            {controlOf(name)}
          </Field>
        ))}
      </div>
    );
  };

  return (
    <Section
      title={group === 'queue' ? `Project ${project}` : spelledOut(group)}
      aside={role !== 'owner' && 'Only an owner changes these.'}
    >
      <Form
        className="form panel padded"
        command={command}
        onSubmit={save}
        submit={role === 'owner' ? 'Save settings' : undefined}
        actions={isSaved && <span role="status">Saved.</span>}
      >
        {fields(false)}
        {fields(true)}
      </Form>
    </Section>
  );
}
