import { createContext, useContext } from 'react';
import type { Role } from '#contract/vocabulary';

/** Who looks, and at which project. */
export interface Viewer {
  member: string;
  role: Role;
  keyId: string;
  mayWrite: boolean;
  project: string | undefined;
  projects: string[];
}

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  return useContext(ViewerContext)!;
}

export function issuePath(identifier: string): string {
  return `/p/${identifier.split('-')[0]}/issues/${identifier}`;
}

export function reviewPath(identifier: string): string {
  return `${issuePath(identifier)}/review`;
}
