import { Injectable } from '@nestjs/common';
import type { Result } from '#contract/operations';
import type { HeldIssue } from '#contract/operations/dash';
import type { Steps } from '#domain/model/steps';
import { fleetOf, type HeldRef } from '#domain/overview/fleet';
import { graphOf } from '#domain/overview/graph';
import { boardOf, queueOf } from '#domain/overview/lists';
import { OverviewIndex } from '#domain/overview/overview-index';
import type { DecisionContext } from '#domain/project/context';
import type { Project } from '#domain/project/project';
import type { Call } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';
import { findIssues } from './find-issues.js';

const noteLengthShown = 400;

/** The pages that show a whole project. Its index is brought up to date when one of them asks. */
@Injectable()
export class Overviews {
  private readonly indexes = new WeakMap<Project, OverviewIndex>();

  constructor(private readonly decisions: Decisions) {}

  async agents(call: Call<'dash_agents'>): Promise<Result<'dash_agents'>> {
    const fleet = await this.ask(call, (context, overview) => fleetOf(context, overview, call.args.concerns));
    const presenter = this.decisions.presenterFor(call);
    const present = async ({ checkpointIn, ...held }: HeldRef): Promise<HeldIssue> => {
      const checkpoint = await presenter.checkpoint(held.identifier, checkpointIn);
      if (checkpoint && checkpoint.note.length > noteLengthShown)
        checkpoint.note = `${checkpoint.note.slice(0, noteLengthShown)}…`;
      return { ...held, checkpoint };
    };
    const sessions = fleet.sessions.map(async (one) => ({
      ...one,
      issues: await Promise.all(one.issues.map(present)),
    }));
    return { ...fleet, sessions: await Promise.all(sessions) };
  }

  async queue(call: Call<'dash_queue'>): Promise<Result<'dash_queue'>> {
    const found = await findIssues(this.decisions, call);
    return this.ask(call, (context, index) => queueOf(context, index, found, call.args));
  }

  async board(call: Call<'dash_board'>): Promise<Result<'dash_board'>> {
    const found = await findIssues(this.decisions, call);
    return this.ask(call, (context, index) => boardOf(context, index, found, call.args.limit));
  }

  graph(call: Call<'dash_graph'>): Promise<Result<'dash_graph'>> {
    const { around, steps } = call.args;
    return this.ask(call, ({ project }, index) =>
      graphOf(project, index, around === undefined ? undefined : project.node(around), steps),
    );
  }

  private ask<Answer>(
    call: Call,
    answer: (context: DecisionContext, index: OverviewIndex) => Answer | Steps<Answer>,
  ): Promise<Answer> {
    return this.decisions.inProject<Answer>(call, (context) => {
      const index = this.indexes.get(context.project) ?? new OverviewIndex(context.project);
      this.indexes.set(context.project, index);
      index.update();
      return answer(context, index);
    });
  }
}
