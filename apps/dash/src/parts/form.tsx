import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import type { Command } from '../gateway/queries.js';
import { useDraft } from './drafts.js';
import { withLocalTimes } from './time.js';

export { linesOf } from './lines.js';

export function Problem({ message }: { message: string | undefined }): ReactNode {
  if (message === undefined) return null;
  return (
    <p className="problem" role="alert">
      {withLocalTimes(message)}
    </p>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Options({ values }: { values: readonly string[] }): ReactNode {
  return values.map((value) => (
    <option key={value} value={value}>
      {value}
    </option>
  ));
}

/** Reads a field by name. The button that was pressed counts as one. */
export type FieldText = (name: string) => string;

interface FormProps {
  command: Command;
  onSubmit: (text: FieldText, form: HTMLFormElement) => Promise<unknown>;
  submit: string | undefined;
  /** Further buttons. */
  actions?: ReactNode;
  /** Names the draft that keeps its texts, which start empty, until `onSubmit` resolves to something. */
  draft?: string;
  className?: string;
  children?: ReactNode;
}

type Texts = Record<string, string>;

function textFieldsOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...form.querySelectorAll<HTMLInputElement>('textarea[name], input[name]:is([type=text], :not([type]))')];
}

const textsOf = (form: HTMLFormElement): Texts =>
  Object.fromEntries(textFieldsOf(form).flatMap(({ name, value }) => (value === '' ? [] : [[name, value]])));

/** What was typed while the form was on its way stays. */
function removeSent(form: HTMLFormElement, sent: Texts): void {
  for (const field of textFieldsOf(form)) {
    const text = sent[field.name] ?? '';
    if (field.value.startsWith(text)) field.value = field.value.slice(text.length).trimStart();
  }
}

/** Its fields belong to the browser, so neither a refusal nor a live update touches what was typed. */
export function Form(props: FormProps): ReactNode {
  const { command, onSubmit, submit, actions, draft: draftName, className = 'form', children } = props;
  const element = useRef<HTMLFormElement>(null);
  const draft = useDraft<Texts>(draftName);
  useEffect(() => {
    const texts = draft.read();
    if (texts) for (const field of textFieldsOf(element.current!)) field.value = texts[field.name] ?? '';
  }, [draftName]);

  const send = async (form: HTMLFormElement, data: FormData): Promise<void> => {
    const sent = textsOf(form);
    const outcome = await onSubmit((name) => (data.get(name) as string | null) ?? '', form);
    if (!outcome || draftName === undefined) return;
    removeSent(form, sent);
    draft.write(textsOf(form));
  };
  const submitOnControlEnter = (event: KeyboardEvent<HTMLFormElement>): void => {
    // A form that offers no button for it must not be sent by a key either.
    if (submit && event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  };
  return (
    <form
      ref={element}
      className={className}
      onInput={(event) => draft.write(textsOf(event.currentTarget))}
      onKeyDown={submitOnControlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        const { currentTarget: form, nativeEvent } = event;
        if (!command.isRunning) void send(form, new FormData(form, nativeEvent.submitter));
      }}
    >
      {children}
      <Problem message={command.refusal?.message} />
      <div className="actions">
        {submit && (
          <button className="primary" aria-disabled={command.isRunning}>
            {submit}
          </button>
        )}
        {actions}
      </div>
    </form>
  );
}
