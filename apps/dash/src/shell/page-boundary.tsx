import { useQuery } from '@tanstack/react-query';
import { Component, type ReactNode, useEffect } from 'react';
import { call } from '../gateway/api.js';

const askEveryMs = 1000;
/** A page that fails again so soon after a reload will not be mended by another. */
const minReloadGapMs = 15_000;
const reloadedAtName = 'dibs-reloaded-at';

const loadFailures = new WeakSet<object>();
addEventListener('vite:preloadError', ({ payload }) => loadFailures.add(payload));

/** A page's code did not come: the server is away, or has been upgraded since the Dash was opened. */
export const isLoadFailure = (error: unknown): boolean => loadFailures.has(error as object);

interface BoundaryProps {
  path: string;
  children: ReactNode;
}

/** Keeps the rest of the Dash alive while one page fails. */
export class PageBoundary extends Component<BoundaryProps, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ path }: BoundaryProps, { error }: { error?: Error }): void {
    if (error && path !== this.props.path) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <FailedPage error={error} /> : this.props.children;
  }
}

/** A browser remembers that a module failed, so only a reload gets it. Drafts outlast that. */
function FailedPage({ error }: { error: Error }): ReactNode {
  const waitsForServer = isLoadFailure(error);
  const { isSuccess: isBack } = useQuery({
    queryKey: ['reachable'],
    queryFn: () => call(undefined, 'whoami', {}),
    enabled: waitsForServer,
    refetchInterval: askEveryMs,
    gcTime: 0,
  });
  useEffect(() => {
    if (!isBack || Date.now() - Number(sessionStorage.getItem(reloadedAtName)) < minReloadGapMs) return;
    sessionStorage.setItem(reloadedAtName, String(Date.now()));
    location.reload();
  }, [isBack]);

  return (
    <div className="page">
      <p className="problem" role="alert">
        {waitsForServer && !isBack ? (
          'This page could not be loaded. It opens by itself once the server is back.'
        ) : (
          <>
            This page failed: {error.message} <button onClick={() => location.reload()}>Reload</button>
          </>
        )}
      </p>
    </div>
  );
}
