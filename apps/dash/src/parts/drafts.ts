import { useViewer } from '../shell/viewer.js';

/** A value that outlasts its dialog, its page and a reload. It goes with the browser's tab. */
export interface Draft<Value> {
  read: () => Value | undefined;
  write: (value: Value | undefined) => void;
}

/** Each member and project has its own. With no name, nothing is kept. */
export function useDraft<Value>(name: string | undefined): Draft<Value> {
  const { member, project } = useViewer();
  const key = JSON.stringify(['draft', member, project, name]);
  return {
    read: () => (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? undefined,
    write(value) {
      sessionStorage.removeItem(key);
      try {
        if (name !== undefined && value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
      } catch {
        // The storage is full. The form still has the text, and must go on working.
      }
    },
  };
}
