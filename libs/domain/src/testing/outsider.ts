import { Refusal } from '#contract/refusal';
import { forgeCaller } from '../model/forge-actor.js';
import { approveText } from '../outsiders/approval.js';
import { outsiderText } from '../outsiders/events.js';
import { fileOutsidersIssue, parkForOutsider, proposeText } from '../outsiders/outsiders.js';

/** What the gateway does to a `TestQueue` for someone without write access, and for the person who reads their text. */
export function outsiderOf(queue) {
  const { project, person } = queue;
  const context = { ...person.context, caller: forgeCaller };
  const textOf = (text) => ({ title: 'From outside', body: '', author: 'stranger', ...text });
  const waitingOn = (identifier) => outsiderText.of(project.node(identifier).issue).waiting;
  return {
    file: (text = {}, fields = {}) =>
      queue.commit(() => fileOutsidersIssue(context, textOf(text), fields).issue.identifier),
    edit: (identifier, text) => queue.commit(() => proposeText(context, project.node(identifier), textOf(text))),
    close: (identifier) => queue.commit(() => parkForOutsider(context, project.node(identifier))),
    hashOf: (identifier) => waitingOn(identifier)?.textHash,
    approve(identifier, verdict = {}) {
      const read = (ref) => (ref ? { ...queue.dataAt(ref.position), position: ref.position } : null);
      const waiting = read(waitingOn(identifier));
      const texts = { waiting, own: read(project.node(identifier).issue.body) };
      const args = { identifier, textHash: waiting?.textHash ?? 'none', ...verdict };
      return queue.commit(() => approveText(person.context, args, texts).issue);
    },
  };
}

/** A step of a random history. */
export function actOutside(queue, { identifier, deed, body }) {
  const outsider = outsiderOf(queue);
  const waiting = [...queue.project.withWaitingText][0]?.issue.identifier ?? identifier;
  try {
    if (deed === 'files') outsider.file({ body });
    else if (deed === 'edits') outsider.edit(identifier, { body });
    else if (deed === 'closes') outsider.close(identifier);
    else outsider.approve(waiting, { decline: deed === 'is declined' });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}
