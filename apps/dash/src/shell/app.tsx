import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import type { Refusal } from '#contract/refusal';
import { AgentsPage } from '../agents/agents-page.js';
import { BoardPage } from '../board/board-page.js';
import { call, pageToken } from '../gateway/api.js';
import { Home } from '../inbox/home.js';
import { LandingPage } from '../landing/landing-page.js';
import { QueuePage } from '../queue/queue-page.js';
import { SettingsPage } from '../settings/settings-page.js';
import { ActivityPage } from '../activity/activity-page.js';
import { NoProject } from './no-project.js';
import { Shell } from './shell.js';
import { SignedOut } from './sign-in.js';
import { type Viewer, ViewerContext } from './viewer.js';

// These bring large libraries.
const GraphPage = lazy(async () => ({ default: (await import('../graph/graph-page.js')).GraphPage }));
const InboxPage = lazy(async () => ({ default: (await import('../inbox/inbox-page.js')).InboxPage }));
const IssuePage = lazy(async () => ({ default: (await import('../issue/issue-page.js')).IssuePage }));
const ReviewPage = lazy(async () => ({ default: (await import('../review/review-page.js')).ReviewPage }));

async function identify(): Promise<Omit<Viewer, 'project'>> {
  const [{ member, role, keyId }, { projects }] = await Promise.all([
    call(undefined, 'whoami', {}),
    call(undefined, 'list_projects', {}),
  ]);
  return { member, role, keyId, mayWrite: role !== 'auditor', projects: projects.map(({ prefix }) => prefix) };
}

export function App({ signInProblem }: { signInProblem: string | undefined }): ReactNode {
  const [path] = useLocation();
  const hasToken = pageToken.get() !== null;
  const { data, error } = useQuery<Omit<Viewer, 'project'>, Refusal>({
    queryKey: ['directory', 'viewer'],
    queryFn: identify,
    enabled: hasToken,
    refetchInterval: ({ state }) => !state.data && state.error?.code === 'UNAVAILABLE' && 3000,
  });
  if (!data) return hasToken && !error ? null : <SignedOut problem={signInProblem ?? error?.message} />;

  const named = /^\/p\/([^/]+)/.exec(path)?.[1]?.toUpperCase();
  const project = data.projects.find((prefix) => prefix === named);
  if (named === undefined && data.projects.length > 0) return <Redirect to={`/p/${data.projects[0]}`} replace />;
  return (
    <ViewerContext value={{ ...data, project }}>
      <Shell key={project}>{project === undefined ? <NoProject named={named} /> : <Pages />}</Shell>
    </ViewerContext>
  );
}

function Pages(): ReactNode {
  return (
    <Suspense>
      <Switch>
        <Route path="/p/:project/inbox" component={InboxPage} />
        <Route path="/p/:project/agents" component={AgentsPage} />
        <Route path="/p/:project/queue" component={QueuePage} />
        <Route path="/p/:project/board" component={BoardPage} />
        <Route path="/p/:project/graph" component={GraphPage} />
        <Route path="/p/:project/landing" component={LandingPage} />
        <Route path="/p/:project/activity" component={ActivityPage} />
        <Route path="/p/:project/settings" component={SettingsPage} />
        <Route path="/p/:project/issues/:identifier">
          {({ identifier }) => <IssuePage key={identifier} identifier={identifier} />}
        </Route>
        <Route path="/p/:project/issues/:identifier/review">
          {({ identifier }) => <ReviewPage key={identifier} identifier={identifier} />}
        </Route>
        <Route component={Home} />
      </Switch>
    </Suspense>
  );
}
