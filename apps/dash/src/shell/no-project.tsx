import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useCommand } from '../gateway/queries.js';
import { Field, Form } from '../parts/form.js';
import { Page } from '../parts/page.js';
import { useViewer } from './viewer.js';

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
