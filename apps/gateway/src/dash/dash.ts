import { CommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { createDashLink } from '#domain/directory/dash-passes';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { BrowserSessions } from './browser-sessions.js';
import { BrowserController } from './browser.controller.js';
import { OverviewIndexes } from './overview-indexes.js';
import { DashIssue, DashIssueHandler, DashPastIssue, DashPastIssueHandler } from './issue-views.js';
import { LiveFeed } from './live-feed.js';
import { DashAgents, DashAgentsHandler, DashGraph, DashGraphHandler, DashList, DashListHandler } from './overview.js';
import { PagesController } from './pages.controller.js';

export class CreateDashLink extends Call<'create_dash_link'> {}

@CommandHandler(CreateDashLink)
class CreateDashLinkHandler extends Handler {
  async execute(call: CreateDashLink): Promise<Result<'create_dash_link'>> {
    const secrets = call.secrets;
    const codeAt = (position: number): string => secrets.derive('dash link', position);
    const { expiresAt, position } = await this.decisions.inDirectory(call, (context) => {
      const position = context.directory.position + 1;
      return { ...createDashLink(context, secrets.hash(codeAt(position))), position };
    });
    const { project } = call.context;
    // A fragment reaches neither a proxy's log nor a program that fetches a preview of the link.
    return { path: `${project === undefined ? '/' : `/p/${project}/agents`}#signin=${codeAt(position)}`, expiresAt };
  }
}

export const dash = {
  calls: {
    create_dash_link: CreateDashLink,
    dash_agents: DashAgents,
    dash_queue: DashList<'dash_queue'>,
    dash_board: DashList<'dash_board'>,
    dash_graph: DashGraph,
    dash_issue: DashIssue,
    dash_past_issue: DashPastIssue,
  },
  providers: [
    BrowserSessions,
    OverviewIndexes,
    LiveFeed,
    CreateDashLinkHandler,
    DashAgentsHandler,
    DashListHandler,
    DashGraphHandler,
    DashIssueHandler,
    DashPastIssueHandler,
  ],
  controllers: [PagesController, BrowserController],
} satisfies Capability;
