import { Inject } from '@nestjs/common';
import { QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import type { HeldIssue } from '#contract/operations/dash';
import { fleetOf, type HeldRef } from '#domain/overview/fleet';
import { graphOf } from '#domain/overview/graph';
import { boardOf, queueOf } from '#domain/overview/lists';
import { Call } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { OverviewIndexes } from './overview-indexes.js';
import { findIssues } from './find-issues.js';

export class DashAgents extends Call<'dash_agents'> {}
export class DashList<Name extends 'dash_queue' | 'dash_board'> extends Call<Name> {}
export class DashGraph extends Call<'dash_graph'> {}

const noteLengthShown = 400;

@QueryHandler(DashAgents)
export class DashAgentsHandler extends Handler {
  @Inject(OverviewIndexes) private readonly overviews!: OverviewIndexes;

  async execute(call: DashAgents): Promise<Result<'dash_agents'>> {
    const fleet = await this.overviews.ask(call, fleetOf);
    const presenter = await this.decisions.presenterFor(call, fleet.sessions);
    const present = ({ checkpointIn, ...held }: HeldRef): HeldIssue => {
      const checkpoint = presenter.checkpoint(held.identifier, checkpointIn);
      if (checkpoint && checkpoint.note.length > noteLengthShown)
        checkpoint.note = `${checkpoint.note.slice(0, noteLengthShown)}…`;
      return { ...held, checkpoint };
    };
    return { ...fleet, sessions: fleet.sessions.map((one) => ({ ...one, issues: one.issues.map(present) })) };
  }
}

@QueryHandler(DashList)
export class DashListHandler extends Handler {
  @Inject(OverviewIndexes) private readonly overviews!: OverviewIndexes;

  async execute(call: DashList<'dash_queue' | 'dash_board'>): Promise<Result<'dash_queue' | 'dash_board'>> {
    const found = await findIssues(call, () => this.decisions.currentViews(call));
    const list = call.operation === 'dash_queue' ? queueOf : boardOf;
    return this.overviews.ask(call, (context, overview) => list(context, overview, found, call.args.limit));
  }
}

@QueryHandler(DashGraph)
export class DashGraphHandler extends Handler {
  @Inject(OverviewIndexes) private readonly overviews!: OverviewIndexes;

  execute(call: DashGraph): Promise<Result<'dash_graph'>> {
    const { around } = call.args;
    return this.overviews.ask(call, ({ project }, overview) =>
      graphOf(project, overview, around === undefined ? undefined : project.node(around)),
    );
  }
}
