import { type ReactNode, useState } from 'react';
import type { ForgeConnection } from '#contract/operations/forge';
import { useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form } from '../parts/form.js';
import { Choices, chosenIn } from './choices.js';

type Kind = ForgeConnection['kind'];

const directions = { issues: 'Keep them in step', publish: 'Send those filed in Dibs to the forge' };

/** It keeps no draft, because that would leave the credential in the browser. */
export function ConnectForge({ earlier, onClose }: { earlier?: ForgeConnection; onClose: () => void }): ReactNode {
  const command = useCommand();
  const [kind, setKind] = useState<Kind>(earlier?.kind ?? 'github');
  const [isApp, setApp] = useState(false);
  const connect = async (text: FieldText, form: HTMLFormElement): Promise<void> => {
    const given = (name: string): string | undefined => text(name).trim() || undefined;
    const chosen = chosenIn(form, 'directions');
    const place = earlier
      ? { slug: earlier.slug, url: earlier.url ?? undefined, repository: earlier.repository ?? undefined }
      : { slug: text('slug').trim(), url: given('url'), repository: given('repository') };
    const connected = await command.run('connect_forge', {
      kind,
      ...place,
      credential: given('credential'),
      appId: given('appId'),
      label: text('label'),
      issues: chosen.includes('issues'),
      publish: chosen.includes('publish'),
    });
    if (connected) onClose();
  };
  const credential = { name: 'credential', required: !earlier, autoComplete: 'off', spellCheck: false };
  const hint = `It is never shown again.${earlier ? ' Empty keeps the present one.' : ''}`;
  return (
    <Dialog title={earlier ? `Change ${earlier.slug}` : 'Connect a forge'} onClose={onClose} wide>
      <Form command={command} onSubmit={connect} submit={earlier ? 'Save' : 'Connect'}>
        {!earlier && (
          <div className="fields">
            <Field label="Kind">
              <select value={kind} onChange={(event) => setKind(event.target.value as Kind)}>
                <option value="github">GitHub</option>
                <option value="gitea">Gitea</option>
              </select>
            </Field>
            <Field label="Repository">
              <input name="slug" placeholder="acme/shop" required autoComplete="off" />
            </Field>
            <Field label="Address" hint={kind === 'github' ? 'Only for GitHub Enterprise.' : undefined}>
              <input name="url" type="url" placeholder="https://git.example.com" required={kind === 'gitea'} />
            </Field>
            <Field label="Name in Dibs" hint="Only where the project has several repositories.">
              <input name="repository" autoComplete="off" />
            </Field>
          </div>
        )}
        {kind === 'github' && (
          <Field label="App id" hint="Only to act as a GitHub App, whose private key then takes the token's place.">
            <input name="appId" autoComplete="off" onChange={(event) => setApp(event.target.value.trim() !== '')} />
          </Field>
        )}
        {kind === 'github' && isApp ? (
          <Field label="Private key" hint={hint}>
            <textarea rows={4} {...credential} required />
          </Field>
        ) : (
          <Field label="Token" hint={hint}>
            {/* A browser would fill a plain password field with the viewer's own sign-in key. */}
            <input type="password" {...credential} autoComplete="new-password" />
          </Field>
        )}
        <Choices
          legend="Issues"
          name="directions"
          labels={directions}
          chosen={[(earlier?.issues ?? true) ? 'issues' : '', earlier?.publish ? 'publish' : '']}
        />
        <Field label="Label" hint="Only issues with it come in. Empty takes all.">
          <input name="label" defaultValue={earlier?.label ?? ''} autoComplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}
