import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import type { IssueMention } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import { memoriesFor } from '../memories/relevant.js';
import type { Issue, TextRef } from '../model/issue.js';
import { mentionOf } from '../project/describe.js';
import { byNumber, type Project } from '../project/project.js';

// What the rest of the project knows that bears on an issue.

/** A stretch of a list that may be long. */
export interface Stretch<Item> {
  items: Item[];
  start: number;
  hasMore: boolean;
}

export interface BackgroundRef {
  ancestors: Stretch<{ identifier: string; title: string; body: TextRef | null }>;
  children: Stretch<IssueMention & { note: TextRef | null }>;
  memories: Stretch<TextRef>;
}

/** Each list begins at its start, or at the one that is given for it. */
export function backgroundOf(
  project: Project,
  node: IssueNode,
  starts: Partial<Record<string, number>> = {},
): BackgroundRef {
  const ancestors = stretchOf(ancestorsOf(node), limits.ancestorsShown, starts.ancestors);
  const children = stretchOf([...(node.children ?? [])].sort(byNumber), limits.childrenShown, starts.children);
  return {
    ancestors,
    children: {
      ...children,
      items: children.items.map((child) => ({ ...mentionOf(child), note: lastNoteOf(child.issue) })),
    },
    memories: stretchOf(memoriesFor(project, node.issue.touches), limits.memoriesShown, starts.memories),
  };
}

/** The room that it needs in a wave, where each list may be cut to a useful start and a pointer to the rest. */
export function roomForBackground({ ancestors, children, memories }: BackgroundRef): number {
  const ownFields = 45;
  const itemFields = 70;
  const cutList = 800;
  const lists = [
    ancestors.items.map(({ title, body }) => jsonBytes(title) + (body?.bytes ?? 0)),
    children.items.map(({ title, note }) => jsonBytes(title) + (note?.bytes ?? 0)),
    memories.items.map(({ bytes }) => bytes),
  ];
  const sizes = lists.map((items) => items.reduce((sum, bytes) => sum + bytes + itemFields, 0));
  return sizes.reduce((sum, bytes) => sum + Math.min(bytes, cutList), ownFields);
}

function* ancestorsOf(node: IssueNode): Generator<BackgroundRef['ancestors']['items'][number]> {
  for (let above = node.parent; above; above = above.parent) {
    const { identifier, title, body } = above.issue;
    yield { identifier, title, body };
  }
}

/** An issue that was reopened has a checkpoint that is newer than the note that closed it. */
function lastNoteOf({ closingNote, checkpoint }: Issue): TextRef | null {
  return (closingNote?.position ?? 0) > (checkpoint?.position ?? 0) ? closingNote : checkpoint;
}

function stretchOf<Item>(all: Iterable<Item>, most: number, start = 0): Stretch<Item> {
  const items: Item[] = [];
  let index = 0;
  for (const item of all) {
    if (items.length === most) return { items, start, hasMore: true };
    if (index++ >= start) items.push(item);
  }
  return { items, start, hasMore: false };
}
