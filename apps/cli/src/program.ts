import type { Command } from 'commander';
import { defineAgents } from './commands/agents.js';
import { defineAudit } from './commands/audit.js';
import { defineBind } from './commands/bind.js';
import { defineClaims } from './commands/claims.js';
import { defineDash } from './commands/dash.js';
import { defineForge } from './commands/forge.js';
import { defineImport } from './commands/import.js';
import { defineInbox } from './commands/inbox.js';
import { defineIssues } from './commands/issues.js';
import { defineKey } from './commands/key.js';
import { defineMember } from './commands/member.js';
import { defineMemory } from './commands/memory.js';
import { defineNotify } from './commands/notify.js';
import { defineOrg } from './commands/org.js';
import { definePlanning } from './commands/planning.js';
import { definePreview } from './commands/preview.js';
import { defineProject } from './commands/project.js';
import { defineRun } from './commands/run.js';
import { defineServe } from './commands/serve.js';

const heading =
  (title: string) =>
  (program: Command): void =>
    void program.commandsGroup(title);

// Every command's file is loaded on nearly every run, so each imports what is heavy only inside its action.
export const definitions = [
  heading('Set up:'),
  defineBind,
  heading('Issues:'),
  defineIssues,
  defineInbox,
  defineMemory,
  defineImport,
  defineForge,
  definePlanning,
  defineDash,
  heading('Work:'),
  defineClaims,
  defineRun,
  definePreview,
  heading('For coding agents:'),
  defineAgents,
  heading('Server, projects and people:'),
  defineServe,
  defineProject,
  defineMember,
  defineOrg,
  defineKey,
  defineNotify,
  defineAudit,
];
