import { CommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { saveComment } from '#domain/comments/comments';
import { addRelation, removeRelation } from '#domain/issues/links';
import { saveIssue } from '#domain/issues/save-issue';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class SaveIssue extends Call<'save_issue'> {}
export class SaveComment extends Call<'save_comment'> {}
export class ChangeRelation<Name extends 'add_relation' | 'remove_relation'> extends Call<Name> {}

@CommandHandler(SaveIssue)
class SaveIssueHandler extends Handler {
  async execute(call: SaveIssue): Promise<Result<'save_issue'>> {
    const [answer, presenter] = await this.decisions.present(call, (context) => saveIssue(context, call.args));
    const result: Result<'save_issue'> = { ...answer, issue: presenter.issue(answer.issue) };
    presenter.allow(result, 'unblocked', () => ({ tool: 'list_issues', arguments: { ready: true } }));
    return presenter.fit(result);
  }
}

@CommandHandler(SaveComment)
class SaveCommentHandler extends Handler {
  async execute(call: SaveComment): Promise<Result<'save_comment'>> {
    const [{ commentIn }, presenter] = await this.decisions.present(call, (context) => saveComment(context, call.args));
    return presenter.fit<Result<'save_comment'>>({ comment: presenter.comment(call.args.identifier, commentIn) });
  }
}

@CommandHandler(ChangeRelation)
class ChangeRelationHandler extends Handler {
  async execute(call: ChangeRelation<'add_relation' | 'remove_relation'>): Promise<Result<'add_relation'>> {
    const change = call.operation === 'add_relation' ? addRelation : removeRelation;
    const [{ issue }, presenter] = await this.decisions.present(call, (context) => change(context, call.args));
    return presenter.fit<Result<'add_relation'>>({ issue: presenter.summary(issue) });
  }
}

export const editing = {
  calls: {
    save_issue: SaveIssue,
    save_comment: SaveComment,
    add_relation: ChangeRelation<'add_relation'>,
    remove_relation: ChangeRelation<'remove_relation'>,
  },
  providers: [SaveIssueHandler, SaveCommentHandler, ChangeRelationHandler],
} satisfies Capability;
