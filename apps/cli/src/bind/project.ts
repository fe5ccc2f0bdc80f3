import { basename } from 'node:path';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { prefixPattern } from '#contract/vocabulary';
import type { Questions } from '../terminal/questions.js';

const newProject = 'a new project';

/** `webhooks` gives WEBHOOKS, `acme-billing-api` gives ABA. */
function prefixFor(folder: string): string {
  const words =
    basename(folder)
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toUpperCase()
      .match(/[A-Z][A-Z0-9]*/g) ?? [];
  const whole = words.join('');
  const initials = words.map((word) => word[0]).join('');
  return [whole, initials, whole.slice(0, 4)].find((prefix) => prefixPattern.test(prefix)) ?? 'WORK';
}

interface Wish {
  named?: string;
  folder: string;
  /** Prefixes that a guess must not join, since other repositories are bound to them. */
  taken: string[];
  ask?: Questions;
}

/** Picks a project, or creates it. */
export async function chooseProject(client: DibsClient, wish: Wish): Promise<{ prefix: string; isNew: boolean }> {
  const existing = (await client.call('list_projects', {})).projects.map(({ prefix }) => prefix);
  const prefix = (wish.named ?? (await guessOrAsk(existing, wish))).trim().toUpperCase();
  if (existing.includes(prefix)) return { prefix, isNew: false };
  await client.call('create_project', { prefix });
  return { prefix, isNew: true };
}

async function guessOrAsk(existing: string[], { folder, taken, ask }: Wish): Promise<string> {
  const own = prefixFor(folder);
  const free = existing.filter((prefix) => !taken.includes(prefix));
  let fresh = own;
  for (let number = 2; existing.includes(fresh); number++)
    fresh = `${own.slice(0, 10 - String(number).length)}${number}`;
  const guess = free.includes(own) ? own : free.length === 0 ? fresh : existing.length === 1 ? existing[0] : undefined;
  if (!ask) {
    if (guess) return guess;
    throw new Refusal(
      'INVALID',
      `Choose a project: add --project with one of ${existing.join(', ')}, or with a new prefix.`,
    );
  }
  const choices = [...existing, newProject].map((value) => ({ value, label: value }));
  const suggestion = guess && existing.includes(guess) ? guess : newProject;
  const picked =
    existing.length === 0 ? newProject : await ask.one('Which project is this repository for?', choices, suggestion);
  if (picked !== newProject) return picked;
  return ask.text(`A prefix for the new project's issues, as in ${fresh}-27`, fresh, (text) =>
    prefixPattern.test(text.trim().toUpperCase()) ? undefined : 'Use 2 to 10 letters or digits, a letter first.',
  );
}
