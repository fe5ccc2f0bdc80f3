import { limits } from '#contract/limits';
import type { Arguments } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import type { IssueFields } from './events.js';

/** Applies `addLabels` and `removeLabels` to the labels as they are now, so that nobody else's change is lost. */
export function withLabelChanges(
  fields: Partial<IssueFields>,
  current: string[],
  { addLabels = [], removeLabels = [] }: Arguments<'save_issue'>,
): Partial<IssueFields> {
  if (addLabels.length + removeLabels.length === 0) return fields;
  const both = addLabels.find((label) => removeLabels.includes(label));
  if (both !== undefined)
    throw new Refusal('INVALID', `The label ${quoted(both)} is both added and removed. Leave out one of the two.`);

  const all = new Set([...(fields.labels ?? current), ...addLabels]);
  const labels = [...all].filter((label) => !removeLabels.includes(label));
  if (labels.length > limits.labels)
    throw new Refusal('TOO_LARGE', `That would pass the limit of ${limits.labels} labels. Remove some first.`);
  return { ...fields, labels };
}
