import { hostname } from 'node:os';
import { basename, relative, resolve } from 'node:path';
import { chosenServer, clientFor, personKey, type ProjectOptions, serverNamed, whoHas } from '#agent/connection';
import { currentFolder, findBinding, saveBinding } from '#agent/home/bindings';
import { type Binding, localServerName, readKeystore, type ServerName } from '#agent/home/keystore';
import { otherRepositories } from '#agent/other-repositories';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { detectClients } from '#workspace/clients/detect';
import { keepOutOfGit } from '#workspace/clients/exclude';
import { wiringPartsOf } from '#workspace/clients/parts';
import { agentWorktreesFolder, clientFiles, clientNamed, clients } from '#workspace/clients/table';
import { entryAt, type FileChange } from '#workspace/files';
import { defaultBase, saveChosenBase } from '#workspace/repository/base';
import { type Repository, requireRepository } from '#workspace/repository/repository';
import { rootCommitOf } from '#workspace/repository/root-commit';
import { ensureLocalServer } from '../server/background.js';
import { type OutputOptions, printResult, printWarnings } from '../terminal/output.js';
import { type Questions, questions } from '../terminal/questions.js';
import { offerImport } from './backlog.js';
import {
  checkDeliveryFlags,
  type DeliveryFlags,
  isLandersWay,
  requireLandableBase,
  setUpDelivery,
} from './delivery.js';
import { installedLaunch, wiredRoot } from './launch.js';
import { logIn } from './login.js';
import { chooseProject } from './project.js';
import { nameRepository, wantedName } from './repository-name.js';
import { offerSchedule } from './schedule.js';
import { revokeKeyOf } from './unbind.js';

export interface BindOptions extends OutputOptions, ProjectOptions, DeliveryFlags {
  server?: string;
  client?: string[];
  setup?: string;
  base?: string;
  repository?: string;
  teams?: boolean;
  import: boolean;
  yes?: boolean;
}

export async function bind(options: BindOptions): Promise<void> {
  checkDeliveryFlags(options);
  const repository = await requireRepository(currentFolder());
  const named = options.client?.filter((name) => name !== 'none').map((name) => clientNamed(name).name);
  const root = wiredRoot(repository);
  const ask = options.yes ? undefined : await questions();
  const before = findBinding(root);
  const server = options.server === undefined ? chosenServer() : serverNamed(options.server);
  const name = wantedName(options.repository, before?.repository);
  const lines: string[] = [];
  const base = options.base === undefined ? undefined : await saveChosenBase(repository, options.base.trim());
  // A refusal after the binding would leave a project in which done merges nothing.
  if (isLandersWay(options.deliver)) await requireLandableBase(repository, options.deliver);

  const local = server === localServerName ? await ensureLocalServer() : undefined;
  if (local?.isNew) lines.push(`Started the local server at ${local.url}. \`dibs stop\` stops it.`);
  const kept = before?.server === server ? before : undefined;
  const { client, project, key, ownKeyId, isNew } = await obtainKey(server, kept, {
    root,
    ask,
    named: options.project,
  });
  lines.push(`Bound ${root} to the ${isNew ? 'new ' : ''}project ${project} at ${client.options.url}.`);
  if (base) lines.push(`Work starts from ${base.name}, and lands there.`);

  const own = { repository: name, rootCommit: await rootCommitOf(repository) };
  const naming = await nameRepository(own, await otherRepositories(client, { server, project }, root), { root, ask });
  lines.push(...naming.lines);

  const chosen = named ?? (await chooseClients(root, before, ask));
  const wired = options.teams ? [...new Set([...chosen, 'claude'])] : chosen;
  const setup = (options.setup ?? before?.setup) || undefined;
  await saveBinding(root, {
    server,
    project,
    key,
    ownKeyId,
    ...naming.source,
    setup,
    clients: [...new Set([...(before?.clients ?? []), ...wired])],
  });
  const warnings = before && before.key !== key ? await revokeKeyOf(before) : [];
  warnings.push(...naming.warnings);

  const backlog = options.import
    ? await offerImport(client.with(naming.source), root, { yes: options.yes, ask })
    : undefined;
  if (backlog) lines.push(backlog.line);
  const { changes, excluded } = await wire(repository, root, wired, options.teams);
  for (const { title, file, outcome, message } of changes) {
    if (outcome === 'skipped') warnings.push(`${title} is not wired. ${message}`);
    else
      lines.push(
        `${title}: ${outcome === 'written' ? `wrote ${file}` : `${file} is up to date`}. ${message ?? ''}`.trim(),
      );
  }
  for (const { name, title, granted } of wired.map(clientNamed)) {
    const isWired = changes.every(({ client, outcome }) => client !== name || outcome !== 'skipped');
    if (granted && isWired) lines.push(`${title} may now ${granted}.`);
  }
  if (wired.length > 0)
    lines.push(
      `Agents work in ${agentWorktreesFolder}, which git ignores. Have your test runner and watchers skip it.`,
    );
  if (excluded.length > 0)
    lines.push('Git ignores the new files here, and worktrees get a copy. To share one: git add -f FILE');
  if (!named && wired.length === 0) warnings.push('No coding agent is wired. Name one with `dibs bind --client NAME`.');
  // A base that was chosen earlier may be gone, which the next command that needs it says.
  if (!(await defaultBase(repository).catch(() => true)))
    warnings.push('This repository has no commit. Worktrees need one to start from.');

  const delivered = await setUpDelivery({ client: client.with(naming.source), server, repository, root, ask }, options);
  lines.push(...delivered.lines);
  warnings.push(...delivered.warnings);
  if (isNew && ask) lines.push(await offerSchedule(client, project, ask));

  printWarnings(warnings);
  const result = {
    project,
    url: client.options.url,
    root,
    repository: naming.source.repository ?? null,
    clients: changes,
    imported: backlog?.imported ?? null,
    delivery: delivered.delivery,
    deliversHere: delivered.deliversHere,
    verify: delivered.verify,
    warnings,
  };
  const next =
    'Next: file work with `dibs add TITLE`, then tell your agent to "work through the Dibs queue", or run `dibs next`.';
  printResult(options, result, () => [...lines, '', next].join('\n'));
}

/** Keeps the repository's key while it works. An agent key in DIBS_KEY becomes the repository's as it is. */
async function obtainKey(
  server: ServerName,
  kept: Binding | undefined,
  { root, ask, named }: { root: string; ask?: Questions; named?: string },
): Promise<Pick<Binding, 'project' | 'key' | 'ownKeyId'> & { client: DibsClient; isNew: boolean }> {
  const wanted = named?.trim().toUpperCase();
  const keptOwner = kept && (wanted ?? kept.project) === kept.project ? await whoHas(server, kept.key) : undefined;
  let key = personKey(server) ?? (keptOwner && kept!.key);
  let me = key === undefined ? undefined : await whoHas(server, key);
  if (!me && server !== localServerName && !process.env.DIBS_KEY) ({ key, me } = await logIn(server));
  if (!me || key === undefined) {
    const mend = process.env.DIBS_KEY ? 'Check DIBS_KEY' : 'Run `dibs stop`, then `dibs serve --recover-owner`';
    throw new Refusal('UNAUTHORIZED', `The server does not accept your key. ${mend}.`);
  }
  const client = clientFor(server, key);
  if (me.project !== null) {
    const ownKeyId = key === kept?.key ? kept.ownKeyId : undefined;
    if ((wanted ?? me.project) === me.project) return { client, project: me.project, key, ownKeyId, isNew: false };
    throw new Refusal('FORBIDDEN', `This key opens only ${me.project}. Leave out --project, or run \`dibs login\`.`);
  }

  const others = Object.values(readKeystore().bindings ?? {}).filter((binding) => binding.server === server);
  const taken = others.map(({ project }) => project);
  const { prefix: project, isNew } = await chooseProject(client, {
    named: wanted ?? kept?.project,
    folder: root,
    taken,
    ask,
  });
  const name = `${basename(root)} on ${hostname()}`.slice(0, 200);
  const agent =
    keptOwner?.member === me.member
      ? { key: kept!.key, id: kept!.ownKeyId }
      : await client.call('create_key', { project, name });
  return { client: client.with({ project }), project, key: agent.key, ownKeyId: agent.id, isNew };
}

async function chooseClients(root: string, before: Binding | undefined, ask: Questions | undefined): Promise<string[]> {
  const suggested = before?.clients.length ? before.clients : detectClients(root);
  const choices = clients.map(({ name, title }) => ({ value: name, label: title }));
  return ask ? ask.some('Which coding agents should use the queue?', choices, suggested) : suggested;
}

async function wire(
  repository: Repository,
  root: string,
  names: string[],
  teams: boolean | undefined,
): Promise<{ changes: (FileChange & { client: string; title: string })[]; excluded: string[] }> {
  const launch = installedLaunch();
  const isThere = (file: string): boolean => entryAt(resolve(root, file)) !== undefined;
  const absent = clientFiles.filter((file) => !isThere(file));
  const changes = names.flatMap((client) =>
    wiringPartsOf(client).map(({ title, wire }) => {
      const change = wire(root, launch, { teams });
      return { ...change, client, title, file: relative(root, resolve(root, change.file)) };
    }),
  );
  const excluded = absent.filter(isThere);
  keepOutOfGit(repository, excluded);
  return { changes, excluded };
}
