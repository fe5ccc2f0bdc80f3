import type { Role } from '#contract/vocabulary';
import type { Directory } from './directory.js';

/** For a change that gives the only member who works a colleague, which changes what `reviewBy=auto` means. */
export function secondMemberWarning(directory: Directory, name: string, role: Role): { warnings?: string[] } {
  const workers = directory.workers();
  if (role === 'auditor' || workers.length !== 1 || workers.includes(name)) return {};
  const warning =
    `With ${name} as a second member, ${workers[0]} can no longer accept their own agents' work in projects whose ` +
    'reviewBy is auto, the default. To keep that possible, run `dibs project set PREFIX reviewBy=session`.';
  return { warnings: [warning] };
}
