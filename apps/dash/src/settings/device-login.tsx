import { type ReactNode, useState } from 'react';
import type { LoginInfo } from '#contract/operations/people';
import { useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { type FieldText, Form } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';

export function DeviceLogin(): ReactNode {
  const { member } = useViewer();
  const lookUp = useCommand();
  const decision = useCommand();
  const [login, setLogin] = useState<LoginInfo & { userCode: string }>();
  const [outcome, setOutcome] = useState<string>();
  const describe = async (text: FieldText): Promise<void> => {
    const found = await lookUp.run('describe_login', { userCode: text('code') });
    setLogin(found && { ...found, userCode: text('code') });
    setOutcome(undefined);
  };
  const decide = async (text: FieldText): Promise<void> => {
    const decided = await decision.run('approve_login', { userCode: login!.userCode, deny: text('deny') !== '' });
    if (!decided) return;
    setOutcome(`The login is ${decided.state}.`);
    setLogin(undefined);
  };
  const deny = (
    <button name="deny" value="yes">
      Deny
    </button>
  );
  return (
    <Section title="Approve a device" aside="Enter the code that dibs login shows">
      <Form
        className="form inline"
        command={lookUp}
        onSubmit={describe}
        submit="Look up"
        actions={outcome && <span role="status">{outcome}</span>}
      >
        <input name="code" aria-label="Device code" placeholder="Code" required autoComplete="off" />
      </Form>
      {login && (
        <Dialog title="Approve this device?" onClose={() => (setLogin(undefined), decision.dismiss())}>
          <Form command={decision} onSubmit={decide} submit="Approve" actions={deny}>
            <p>
              A device that calls itself <strong>{login.machine ?? 'nothing'}</strong> asks to act as{' '}
              <strong>{member}</strong>. Approve it only if you started this login yourself.
            </p>
          </Form>
        </Dialog>
      )}
    </Section>
  );
}
