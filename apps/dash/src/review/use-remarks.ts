import { createContext, useCallback, useContext, useEffect, useState } from 'react';
import { useViewer } from '../shell/viewer.js';
import { noRemarks, type Remarks } from './remarks.js';

export type ChangeRemarks = (change: (remarks: Remarks) => Remarks) => void;

export const RemarksContext = createContext<[Remarks, ChangeRemarks] | undefined>(undefined);

export const useRemarks = (): [Remarks, ChangeRemarks] => useContext(RemarksContext)!;

const stored = (name: string): Remarks =>
  (JSON.parse(localStorage.getItem(name) ?? 'null') as Remarks | null) ?? noRemarks;

/** The browser keeps them at each keystroke, for all of its tabs: a review may take days. */
export function useStoredRemarks(identifier: string): [Remarks, ChangeRemarks] {
  const name = `dibs-remarks ${useViewer().member} ${identifier}`;
  const [remarks, setRemarks] = useState(() => stored(name));
  useEffect(() => {
    const follow = ({ key }: StorageEvent): void => void (key === name && setRemarks(stored(name)));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [name]);
  const change = useCallback<ChangeRemarks>(
    (change) => {
      const changed = change(stored(name));
      setRemarks(changed);
      if (changed.summary === '' && changed.comments.length === 0) localStorage.removeItem(name);
      else localStorage.setItem(name, JSON.stringify(changed));
    },
    [name],
  );
  return [remarks, change];
}
