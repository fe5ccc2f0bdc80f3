import { useQuery } from '@tanstack/react-query';
import { type ReactNode, type SubmitEvent, useEffect, useState } from 'react';
import { useRoute, useSearchParams } from 'wouter';
import { parseIdentifier } from '#contract/vocabulary';
import { pageToken } from '../gateway/api.js';
import { describeInvitation, join, signInWithKey } from '../gateway/session.js';
import { Copyable } from '../parts/copyable.js';
import { Field, Problem } from '../parts/form.js';
import logo from './logo.svg';

function Entry({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="entry-page">
      <img src={logo} alt="" width={40} height={40} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

interface EntryFormProps {
  submit: string;
  onSubmit: (data: FormData) => Promise<void> | void;
  children?: ReactNode;
}

/** The Dash's usual form needs a viewer, and here there is none yet. */
function EntryForm({ submit, onSubmit, children }: EntryFormProps): ReactNode {
  const [problem, setProblem] = useState<string>();
  const [isRunning, setRunning] = useState(false);
  const send = async (event: SubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (isRunning) return;
    setRunning(true);
    try {
      await onSubmit(new FormData(event.currentTarget));
    } catch (error) {
      setProblem((error as Error).message);
    }
    setRunning(false);
  };
  return (
    <form className="form" onSubmit={(event) => void send(event)}>
      {children}
      <Problem message={problem} />
      <div className="actions">
        <button className="primary" aria-disabled={isRunning}>
          {submit}
        </button>
      </div>
    </form>
  );
}

/** It keeps the address, which is where a notification's reader wants to be after signing in. */
export function SignedOut({ problem }: { problem: string | undefined }): ReactNode {
  const [search] = useSearchParams();
  const named = useRoute('/p/:project/issues/:identifier')[1]?.identifier ?? search.get('issue');
  const issue = parseIdentifier(named ?? '');
  useEffect(() => pageToken.onSetElsewhere(() => location.reload()), []);
  const signIn = async (data: FormData): Promise<void> => {
    await signInWithKey(data.get('key') as string);
    location.reload();
  };
  return (
    <Entry title="Sign in to Dibs">
      <Problem message={problem} />
      <EntryForm submit="Sign in" onSubmit={signIn}>
        <Field
          label="Sign-in key"
          hint="You got one with your invitation's link. If you have none, ask an owner for a new link."
        >
          <input name="key" type="password" autoComplete="current-password" required />
        </Field>
      </EntryForm>
      <p>Or run this in a terminal. It opens the Dash with a link that signs you in.</p>
      <Copyable text={issue ? `dibs dash ${issue.prefix}-${issue.number}` : 'dibs dash'} />
      <p>On a machine that this server does not know yet, first run:</p>
      <Copyable text={`dibs login --server ${location.origin}`} />
    </Entry>
  );
}

/** Only its button uses the invitation up, so a chat's preview cannot, even one that runs the page. */
export function Invited({ code }: { code: string }): ReactNode {
  const [signInKey, setSignInKey] = useState<string>();
  const { data, error } = useQuery({ queryKey: ['fixed', 'invitation'], queryFn: () => describeInvitation(code) });
  const enter = (): void => location.replace('/');
  if (!data) {
    if (!error) return null;
    return (
      <Entry title="Join Dibs">
        <Problem message={error.message} />
        <EntryForm submit="Go to the Dash" onSubmit={enter} />
      </Entry>
    );
  }
  const { name, role, invitedBy, again } = data;
  if (signInKey === undefined) {
    return (
      <Entry title={again ? 'Sign in to Dibs' : 'Join Dibs'}>
        <p>
          {invitedBy} invited <strong>{name}</strong> {again ? 'to sign in again' : `as ${role}`}. The link works once,
          so use it in the browser where you want to be signed in.
        </p>
        <EntryForm
          submit={`${again ? 'Sign in' : 'Join'} as ${name}`}
          onSubmit={async () => setSignInKey(await join(code))}
        />
      </Entry>
    );
  }
  return (
    <Entry title="Keep your sign-in key">
      <p>
        This browser is signed in for seven days. After that, or on another device, you sign in with this key. It is not
        shown again, so put it in your password manager.
      </p>
      <Copyable text={signInKey} />
      <EntryForm submit="Open the Dash" onSubmit={enter}>
        {/* For a password manager to save. */}
        <input hidden readOnly name="username" autoComplete="username" value={name} />
        <input hidden readOnly name="key" type="password" autoComplete="new-password" value={signInKey} />
      </EntryForm>
    </Entry>
  );
}
