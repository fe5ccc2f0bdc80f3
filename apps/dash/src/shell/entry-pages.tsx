import { type ReactNode, useEffect } from 'react';
import { useLocation, useRoute } from 'wouter';
import { parseIdentifier } from '#contract/vocabulary';
import { pageToken } from '../gateway/api.js';
import { useCommand } from '../gateway/queries.js';
import { Copyable } from '../parts/copyable.js';
import { Field, Form, Problem } from '../parts/form.js';
import { Page } from '../parts/page.js';
import logo from './logo.svg';
import { useViewer } from './viewer.js';

export function SignedOut({ problem }: { problem: string | undefined }): ReactNode {
  // A notification links to an issue, which is where its reader wants to be after signing in.
  const issue = parseIdentifier(useRoute('/p/:project/issues/:identifier')[1]?.identifier ?? '');
  useEffect(() => pageToken.onSetElsewhere(() => location.reload()), []);
  return (
    <main className="entry-page">
      <img src={logo} alt="" width={40} height={40} />
      <h1>Sign in to Dibs</h1>
      <Problem message={problem} />
      <p>Run this in a terminal. It opens the Dash with a link that signs you in.</p>
      <Copyable text={issue ? `dibs dash ${issue.prefix}-${issue.number}` : 'dibs dash'} />
      <p>On a machine that this server does not know yet, first run:</p>
      <Copyable text={`dibs login --server ${location.origin}`} />
    </main>
  );
}

export function NoProject({ named }: { named: string | undefined }): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  const [, navigate] = useLocation();
  const create = async (text: (name: string) => string): Promise<void> => {
    const created = await command.run('create_project', { prefix: text('prefix') });
    if (created) navigate(`/p/${created.project.prefix}/agents`);
  };
  return (
    <Page title="Projects">
      <div className="entry-page">
        <h2>{named === undefined ? 'There is no project yet' : `There is no project ${named}`}</h2>
        {mayWrite && (
          <Form command={command} onSubmit={create} submit="Create project">
            <Field label="Prefix" hint="2 to 10 letters or digits. Its issues are named like ACME-27.">
              <input name="prefix" placeholder="ACME" required />
            </Field>
          </Form>
        )}
      </div>
    </Page>
  );
}
