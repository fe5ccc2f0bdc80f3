import './settings.css';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { Page } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';
import { Channels } from './channels.js';
import { DeviceLogin } from './device-login.js';
import { Forge } from './forge.js';
import { Keys } from './keys.js';
import { Memories } from './memories.js';
import { OrgChart } from './org-chart.js';
import { Invitations, Members } from './people.js';
import { ProjectSettings } from './project-settings.js';

const tabs: { id: string; name: string; content: ReactNode }[] = [
  {
    id: 'general',
    name: 'General',
    content: (
      <>
        <ProjectSettings group="queue" />
        <Members />
        <Invitations />
        <Keys />
        <DeviceLogin />
      </>
    ),
  },
  { id: 'scheduling', name: 'Scheduling', content: <ProjectSettings group="scheduling" /> },
  { id: 'delivery', name: 'Delivery', content: <ProjectSettings group="delivery" /> },
  {
    id: 'notifications',
    name: 'Notifications',
    content: (
      <>
        <Channels />
        <ProjectSettings group="links" />
      </>
    ),
  },
  {
    id: 'forge',
    name: 'Forge',
    content: (
      <>
        <Forge />
        <ProjectSettings group="rounds" />
      </>
    ),
  },
  { id: 'org', name: 'Org chart', content: <OrgChart /> },
  { id: 'memories', name: 'Memories', content: <Memories /> },
];

export function SettingsPage(): ReactNode {
  const { project } = useViewer();
  const [search] = useSearchParams();
  const open = tabs.find(({ id }) => id === search.get('tab')) ?? tabs[0]!;
  const links = (
    <nav className="settings-tabs" aria-label="Kinds of settings">
      {tabs.map(({ id, name }) => (
        <Link key={id} href={`/p/${project}/settings?tab=${id}`} aria-current={id === open.id && 'page'}>
          {name}
        </Link>
      ))}
    </nav>
  );
  return (
    <Page key={open.id} title="Settings" tools={links}>
      <div className="narrow">{open.content}</div>
    </Page>
  );
}
