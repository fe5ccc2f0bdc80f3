import { Module } from '@nestjs/common';
import type { Result } from '#contract/operations';
import { createDashLink } from '#domain/directory/dash-passes';
import { bind, handlersOf } from '../calls/binding.js';
import type { Call } from '../calls/call.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { BrowserSessions } from './browser-sessions.js';
import { BrowserController } from './browser.controller.js';
import { filterChoices } from './find-issues.js';
import { dashIssue, dashPastIssue } from './issue-views.js';
import { dashLapses } from './lapses.js';
import { LiveFeed } from './live-feed.js';
import { dashLog } from './log/dash-log.js';
import { Overviews } from './overviews.js';
import { PagesController } from './pages.controller.js';

const bindings = [
  bind('create_dash_link', Decisions, signInLink),
  bind('dash_agents', Overviews, (overviews, call) => overviews.agents(call)),
  bind('dash_queue', Overviews, (overviews, call) => overviews.queue(call)),
  bind('dash_board', Overviews, (overviews, call) => overviews.board(call)),
  bind('dash_graph', Overviews, (overviews, call) => overviews.graph(call)),
  bind('dash_filters', Decisions, filterChoices),
  bind('dash_lapses', Decisions, dashLapses),
  bind('dash_log', Decisions, dashLog),
  bind('dash_issue', Decisions, dashIssue),
  bind('dash_past_issue', Decisions, dashPastIssue),
];

@Module({
  imports: [CallsModule],
  providers: [BrowserSessions, Overviews, LiveFeed, ...handlersOf(bindings)],
  controllers: [PagesController, BrowserController],
})
export class DashModule {
  static readonly bindings = bindings;
}

async function signInLink(decisions: Decisions, call: Call<'create_dash_link'>): Promise<Result<'create_dash_link'>> {
  const codeAt = (position: number): string => call.secrets.derive('dash link', position);
  const { expiresAt, position } = await decisions.inDirectory(call, (context) => {
    const position = context.directory.position + 1;
    return { ...createDashLink(context, call.secrets.hash(codeAt(position))), position };
  });
  const { project } = call.context;
  // A fragment reaches neither a proxy's log nor a program that fetches a preview of the link.
  return { path: `${project === undefined ? '/' : `/p/${project}/agents`}#signin=${codeAt(position)}`, expiresAt };
}
