import { Injectable } from '@nestjs/common';
import { OverviewIndex } from '#domain/overview/overview-index';
import type { Project } from '#domain/project/project';
import type { DecisionContext } from '#domain/project/context';
import type { Call } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';

/** Keeps each project's overview, and brings it up to date when a page asks. */
@Injectable()
export class OverviewIndexes {
  private readonly kept = new WeakMap<Project, OverviewIndex>();

  constructor(private readonly decisions: Decisions) {}

  ask<Answer>(call: Call, answer: (context: DecisionContext, overview: OverviewIndex) => Answer): Promise<Answer> {
    return this.decisions.inProject(call, (context) => {
      const overview = this.kept.get(context.project) ?? new OverviewIndex(context.project);
      this.kept.set(context.project, overview);
      overview.update();
      return answer(context, overview);
    });
  }
}
