import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Refusal } from '#contract/refusal';
import type { Repository } from '#workspace/repository/repository';
import { requireIdentifier } from '#workspace/worktrees/issue-names';
import { processRef } from '#workspace/worktrees/processes';
import type { RepositoryContext } from '../claims/context.js';
import { startDetached } from '../detached.js';
import { previewSettingsOf } from '../home/preview-settings.js';
import { runnerSettingsOf } from '../home/runner-settings.js';
import { sandboxPolicyFor } from '../home/sandbox-policy.js';
import { PreviewRecord } from './records.js';

const hostProgram = fileURLToPath(new URL('../../../runner/src/previews/main.js', import.meta.url));

export type PreviewContext = Pick<RepositoryContext, 'client' | 'server' | 'setup'> & {
  repository: Repository;
  /** A runner's own, which its flag may have named. */
  jobSetup?: string;
};

export interface PreviewedWork {
  identifier: string;
  branch: string;
  commit: string;
  /** Whether a job under an org chart made it. */
  isRolesWork?: boolean;
  isOfHandover?: boolean;
}

export function requireStartCommand({ mainCheckout }: Repository): string {
  const { start } = previewSettingsOf(mainCheckout);
  if (start) return start;
  const next = 'Give the one that runs your app on $PORT: dibs preview config --start "npm start"';
  throw new Refusal('INVALID', `This repository has no start command for previews. ${next}`);
}

/** Starts a host that outlives this process, and does not wait for it. The host replaces the earlier preview. */
export async function startPreview(context: PreviewContext, work: PreviewedWork): Promise<PreviewRecord> {
  const { client, server } = context;
  const { mainCheckout, commonDir } = context.repository;
  // The worktree that this process is in may go before the preview does.
  const repository = { root: mainCheckout, mainCheckout, commonDir };
  const { identifier } = requireIdentifier(work.identifier);
  const { branch, commit, isRolesWork, isOfHandover } = work;
  const start = requireStartCommand(repository);
  const { database, host, setup: ownSetup } = previewSettingsOf(mainCheckout);
  const setup = ownSetup ?? context.jobSetup ?? runnerSettingsOf(mainCheckout).setup ?? context.setup;
  const sandbox = sandboxPolicyFor(repository, identifier);
  const recipe = createHash('sha256')
    .update(JSON.stringify([commit, start, setup, database, host, sandbox]))
    .digest('hex');
  const latest = PreviewRecord.of(repository, identifier).at(-1);
  if (latest?.isWanted && latest.order.recipe === recipe) return latest;

  const { key, project, repository: name, rootCommit } = client.options;
  const source = { project: project ?? requireIdentifier(identifier).prefix, repository: name, rootCommit };
  const order = {
    identifier,
    branch,
    commit,
    isRolesWork,
    isOfHandover,
    start,
    setup,
    repository,
    server,
    source,
    recipe,
    orderedAtMs: Date.now(),
  };
  const record = new PreviewRecord(`${identifier.toLowerCase()}-${randomBytes(4).toString('hex')}`, order);
  mkdirSync(record.folder, { recursive: true, mode: 0o700 });
  record.saveOrder();
  const pid = await startDetached([hostProgram, record.id], { cwd: mainCheckout, key, log: record.log });
  record.saveHost(processRef(pid));
  return record;
}
