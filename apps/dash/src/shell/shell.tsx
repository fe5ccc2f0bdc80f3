import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { type Connection, useLiveUpdates } from '../gateway/live.js';
import { signOut } from '../gateway/session.js';
import { useInboxCount } from '../inbox/count.js';
import { IssueForm } from '../issue/issue-form.js';
import { Dialog } from '../parts/dialog.js';
import { Problem } from '../parts/form.js';
import { Icon } from '../parts/icons.js';
import { capitalized } from '../parts/words.js';
import logo from './logo.svg';
import { OwnClaims } from './own-claims.js';
import { PageBoundary } from './page-boundary.js';
import { pages, ShortcutList, useShortcuts } from './shortcuts.js';
import { chooseTheme, savedTheme, type Theme, themes } from './theme.js';
import { issuePath, useViewer } from './viewer.js';
import { WriteWarnings } from './write-warnings.js';

const warnings: Partial<Record<Connection, ReactNode>> = {
  lost: 'The connection is lost, so this page may be out of date. Reconnecting…',
  signedOut: (
    <>
      You are signed out.{' '}
      <a className="inline" href="/" target="_blank">
        Sign in again
      </a>{' '}
      in another tab; this page keeps what you typed.
    </>
  ),
};

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { project, projects, member, mayWrite } = useViewer();
  const [path, navigate] = useLocation();
  const connection = useLiveUpdates(project);
  const [dialog, setDialog] = useState<'create' | 'account'>();
  const close = (): void => setDialog(undefined);
  const mayCreate = mayWrite && project !== undefined;
  useShortcuts({
    go: (page) => project !== undefined && navigate(`/p/${project}/${page}`),
    create: () => mayCreate && setDialog('create'),
    help: () => setDialog('account'),
  });

  return (
    <div className="shell">
      <header className="sidebar">
        <div className="project">
          <img src={logo} alt="Dibs" width={22} height={22} />
          <select aria-label="Project" value={project ?? ''} onChange={(e) => navigate(`/p/${e.target.value}`)}>
            {project === undefined && <option value="">Dibs</option>}
            {projects.map((prefix) => (
              <option key={prefix}>{prefix}</option>
            ))}
          </select>
        </div>
        {mayCreate && (
          <button className="create" onClick={() => setDialog('create')}>
            <Icon name="plus" /> New issue
          </button>
        )}
        <nav aria-label="Pages">
          {project !== undefined &&
            Object.values(pages).map((page) => (
              <Link key={page} href={`/p/${project}/${page}`} aria-current={path.endsWith(`/${page}`) && 'page'}>
                <Icon name={page} /> {capitalized(page)}
                {page === 'inbox' && <InboxCount />}
              </Link>
            ))}
        </nav>
        <button className="account quiet" onClick={() => setDialog('account')} title="Account and shortcuts">
          <span className="clip">{member}</span>
          {!mayWrite && <span className="chip">Read-only</span>}
          <span className={`connection ${connection}`}>{connection === 'live' ? 'Live' : 'Offline'}</span>
        </button>
      </header>
      <main>
        {warnings[connection] && (
          <p className="banner" role="alert">
            {warnings[connection]}
          </p>
        )}
        <WriteWarnings />
        {mayCreate && <OwnClaims />}
        <PageBoundary path={path}>{children}</PageBoundary>
      </main>
      {dialog === 'create' && (
        <Dialog title="New issue" onClose={close} wide>
          <IssueForm onCancel={close} onSaved={(identifier) => (close(), navigate(issuePath(identifier)))} />
        </Dialog>
      )}
      {dialog === 'account' && <Account onClose={close} />}
    </div>
  );
}

function InboxCount(): ReactNode {
  const count = useInboxCount().data;
  return count ? <span className="count">{count.toLocaleString()}</span> : null;
}

function Account({ onClose }: { onClose: () => void }): ReactNode {
  const { member, role } = useViewer();
  const [problem, setProblem] = useState<string>();
  return (
    <Dialog title={`${member} (${role})`} onClose={onClose}>
      <div className="actions spread">
        <label>
          Theme{' '}
          <select defaultValue={savedTheme()} onChange={(event) => chooseTheme(event.target.value as Theme)}>
            {themes.map((theme) => (
              <option key={theme}>{theme}</option>
            ))}
          </select>
        </label>
        <button onClick={() => void signOut().catch((error: Error) => setProblem(error.message))}>Sign out</button>
      </div>
      <Problem message={problem} />
      <ShortcutList />
    </Dialog>
  );
}
