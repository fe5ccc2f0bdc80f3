import { type ReactNode, useSyncExternalStore } from 'react';

let shown: string[] = [];
const listeners = new Set<() => void>();

function show(warnings: string[]): void {
  shown = warnings;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** They outlive the form or dialog that made the write, and stay until they are dismissed. */
export function warnOf(warnings: string[]): void {
  if (warnings.length > 0) show([...new Set([...shown, ...warnings])]);
}

export function WriteWarnings(): ReactNode {
  const warnings = useSyncExternalStore(subscribe, () => shown);
  return warnings.map((warning) => (
    <p key={warning} className="banner" role="alert">
      {warning} <button onClick={() => show(shown.filter((other) => other !== warning))}>Dismiss</button>
    </p>
  ));
}
