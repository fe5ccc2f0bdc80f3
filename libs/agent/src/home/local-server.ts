import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { namesIn } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import { homePath, readHomeFile, writeHomeFile } from './home.js';

/** The server that commands use: the first of those that run. Each has a file of its own besides. */
const fileName = 'server.json';
const ownFileName = /^server-[\da-f-]{36}\.json$/;
const addressVersion = 1;

export interface LocalServer extends ProcessRef {
  version: number;
  url: string;
  /** What it answers to /healthz in the header Dibs-Instance. Release 0.1.0 has none. */
  instance?: string;
  /** Linux's name for the table in which its pid counts. */
  processTable?: string;
}

/** The server that runs from this DIBS_HOME. A crash leaves its file behind, and its pid and port may be someone else's by now. */
export function findLocalServer(): LocalServer | undefined {
  const server = readHomeFile<LocalServer>(fileName, addressVersion);
  return isRunning(server) ? server : localServers()[0];
}

/** All that run from this DIBS_HOME, with the one that commands use in front. */
export function localServers(): LocalServer[] {
  const running = records().filter(({ server }) => isRunning(server));
  running.sort((a, b) => Number(b.name === fileName) - Number(a.name === fileName));
  return [...new Map(running.map(({ server }) => [server.instance, server])).values()];
}

/** The address of a server whose process a sandbox or container hides from this one, so that it may well be running. */
export function hiddenServerUrl(): string | undefined {
  const server = readHomeFile<LocalServer>(fileName, addressVersion);
  if (!server || isRunning(server)) return undefined;
  // On macOS, Codex's sandbox forbids the look at other processes.
  return isInOtherTable(server) || process.env.CODEX_SANDBOX ? server.url : undefined;
}

function isInOtherTable({ processTable }: LocalServer): boolean {
  return processTable !== undefined && processTable !== ownProcessTable();
}

function ownProcessTable(): string | undefined {
  return existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : undefined;
}

export function announceLocalServer(url: string, instance: string): void {
  for (const { name, server } of records()) if (!isRunning(server) && !isInOtherTable(server)) remove(name);
  const server: LocalServer = {
    version: addressVersion,
    url,
    instance,
    processTable: ownProcessTable(),
    ...processRef(),
  };
  writeHomeFile(`server-${instance}.json`, server);
  const first = records().find((one) => one.name === fileName && isRunning(one.server))?.server;
  if (first?.instance) return;
  // Release 0.1.0 hands its place to nobody when it stops, and its clients read no other file. So it gives way now.
  if (first) writeHomeFile(`server-${randomUUID()}.json`, first);
  writeHomeFile(fileName, server);
}

/** Forgets a server, and gives its place to the next. */
export function withdrawLocalServer(instance: string | undefined): void {
  for (const { name, server } of records()) if (server.instance === instance) remove(name);
  const next = findLocalServer();
  if (next && !existsSync(homePath(fileName))) writeHomeFile(fileName, next);
}

/** A damaged file names no server. If it is server.json, `findLocalServer` reports it. */
function records(): { name: string; server: LocalServer }[] {
  const names = namesIn(homePath()).filter((name) => name === fileName || ownFileName.test(name));
  return names.flatMap((name) => {
    try {
      const server = readHomeFile<LocalServer>(name, addressVersion);
      return server ? { name, server } : [];
    } catch {
      return [];
    }
  });
}

function remove(name: string): void {
  rmSync(homePath(name), { force: true });
}
