import { IssueNode } from '#domain/indexes/issue-node';

const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
const sorted = (values) => values.map((value) => JSON.stringify(value)).sort();

/** It names no field of an Issue, a node or a Project, so a new one is compared without anyone thinking of it. */
function plain(value) {
  if (value instanceof IssueNode) return value.issue.identifier;
  if (typeof value !== 'object' || value === null) return `${typeof value} ${value}`;
  if (tagOf(value) === 'Set') return sorted([...value].map(plain));
  if (tagOf(value) === 'Map') return sorted([...value].map(plain));
  if (Array.isArray(value)) return Array.from(value, plain);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [name, plain(field)]));
}

/** All of a project's state, in a form that does not depend on how it got there. It empties the archive. */
export function dumpOf(project) {
  const all = Array.from({ length: project.issueCount }, (_, index) => project.node(`${project.prefix}-${index + 1}`));
  const { counts, waitingFor, ready, shifts, deadlines } = project.indexes;
  const { nodes, lazyIndexes, archive, ...rest } = project;
  return {
    ...plain(rest),
    nodes: all.map(dumpOfNode),
    views: plain({
      counts,
      waitingFor,
      ready: [...ready.inOrder(() => true)],
      next: [shifts.nextAt, deadlines.nextAt],
    }),
  };
}

function dumpOfNode({ placement, footprint, shiftTimer, deadlineTimer, ...fields }) {
  // A set or a tally that was used and emptied is as good as one that was never made.
  const isEmpty = (value) => value?.size === 0 || (Array.isArray(value) && value.every((count) => count === 0));
  return plain({
    ...Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, isEmpty(value) ? undefined : value])),
    bucket: placement?.bucket.key,
    footprint: footprint && [footprint.role, footprint.passedOver],
    timers: [shiftTimer?.value.at, deadlineTimer?.value.at],
  });
}
