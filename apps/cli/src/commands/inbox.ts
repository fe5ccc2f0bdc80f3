import type { Command } from 'commander';
import { lazily, projectCommand } from '../terminal/options.js';

export function defineInbox(program: Command): void {
  projectCommand(
    program,
    'inbox',
    'show what needs you: questions, reviews, approvals, holds and messages',
    'dibs inbox',
  )
    .option('--all', 'also the questions and holds that the org chart sends to other people')
    .action(lazily(() => import('../inbox/inbox.js'), 'inbox'));

  projectCommand(
    program,
    'answer <id> <text...>',
    "answer an issue's question or hold, and put it back in the queue",
    'dibs answer ACME-27 "Round half up"',
  ).action(lazily(() => import('../inbox/answer.js'), 'answer'));
}
