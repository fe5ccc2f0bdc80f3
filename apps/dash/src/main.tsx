import './shell/theme.css';
import './shell/shell.css';
import './parts/parts.css';
import './parts/touch.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './gateway/queries.js';
import { invitationInLink, signInFromLink } from './gateway/session.js';
import { App } from './shell/app.js';
import { isLoadFailure } from './shell/page-boundary.js';
import { rememberScrolling } from './shell/scroll-memory.js';
import { Invited } from './shell/sign-in.js';
import { applyTheme, savedTheme } from './shell/theme.js';

applyTheme(savedTheme());
rememberScrolling();
// A link that is pasted into a tab where the Dash is open changes only the fragment.
addEventListener('hashchange', () => /^#(signin|join)=/.test(location.hash) && location.reload());

const invitation = invitationInLink();
const signInProblem = await signInFromLink();
const onCaughtError = (error: unknown): void => void (isLoadFailure(error) || reportError(error));
createRoot(document.getElementById('dash')!, { onCaughtError }).render(
  <QueryClientProvider client={queryClient}>
    {invitation === undefined ? <App signInProblem={signInProblem} /> : <Invited code={invitation} />}
  </QueryClientProvider>,
);
