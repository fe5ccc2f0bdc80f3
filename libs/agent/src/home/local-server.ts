import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import { homePath, readHomeFile, writeHomeFile } from './home.js';

const fileName = 'server.json';
const addressVersion = 1;

export interface LocalServer extends ProcessRef {
  version: number;
  url: string;
  /** Linux's name for the table in which its pid counts. */
  processTable?: string;
}

/** The server that runs from this DIBS_HOME. A crash leaves its file behind, and its pid and port may be someone else's by now. */
export function findLocalServer(): LocalServer | undefined {
  const server = readHomeFile<LocalServer>(fileName, addressVersion);
  return isRunning(server) ? server : undefined;
}

/** The address of a server whose process a sandbox or container hides from this one, so that it may well be running. */
export function hiddenServerUrl(): string | undefined {
  const server = readHomeFile<LocalServer>(fileName, addressVersion);
  if (!server || isRunning(server)) return undefined;
  const isOtherTable = server.processTable !== undefined && server.processTable !== ownProcessTable();
  // On macOS, Codex's sandbox forbids the look at other processes.
  return isOtherTable || process.env.CODEX_SANDBOX ? server.url : undefined;
}

function ownProcessTable(): string | undefined {
  return existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : undefined;
}

export function announceLocalServer(url: string): void {
  const server: LocalServer = { version: addressVersion, url, processTable: ownProcessTable(), ...processRef() };
  writeHomeFile(fileName, server);
}

export function withdrawLocalServer(): void {
  if (findLocalServer()?.pid === process.pid) rmSync(homePath(fileName), { force: true });
}
