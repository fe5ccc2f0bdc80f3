import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useViewer } from '../shell/viewer.js';
import { useInboxCount } from './count.js';

/** Where a project's own address leads: to the Inbox if something waits there. */
export function Home(): ReactNode {
  const { project } = useViewer();
  const { data: count, isPending } = useInboxCount();
  return isPending ? null : <Redirect to={`/p/${project}/${count ? 'inbox' : 'agents'}`} replace />;
}
