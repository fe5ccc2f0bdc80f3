import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type AgentInfo, headers } from '#contract/headers';
import { quoted, Refusal } from '#contract/refusal';
import { type CallSource, isRepositoryName, repositoryNameRule, rootCommitLength } from '#contract/repositories';
import type { KeyInfo } from '#contract/results';
import { Engine } from '#engine/engine';
import { sha256 } from '#engine/hashing';
import type { CallContext } from '../calls/call.js';
import { staffingIn } from '../org/staffing-header.js';
import { closeSignalOf } from './close-signal.js';

const maxGrantRoomBytes = 5000;
const maxHeaderLength = 255;

export function requireLiveKey(key: KeyInfo | undefined): asserts key is KeyInfo {
  if (key?.revokedAt === null) return;
  const cause = key ? 'This key was revoked' : 'This request has no valid key';
  throw Refusal.advising('UNAUTHORIZED', `${cause}.`, 'sendKey');
}

@Injectable()
export class Authenticator {
  constructor(private readonly engine: Engine) {}

  async authenticate(request: FastifyRequest): Promise<CallContext> {
    const key = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    return this.contextFor(key ?? '', request);
  }

  /** For the operations that need no key. A stranger is told apart by address, and may do nothing else. */
  strangerContext(request: FastifyRequest): CallContext {
    const keyId = `address ${request.ip}`;
    const caller = { member: '', role: 'auditor', keyId, kind: 'agent', session: keyId, agent: {} } as const;
    return { caller, key: '', project: undefined, idempotencyKey: undefined, signal: closeSignalOf(request.socket) };
  }

  /** The context of a request that proved itself with this key. */
  async contextFor(key: string, request: FastifyRequest): Promise<CallContext> {
    const keyHash = sha256(key);
    let directory = await this.engine.currentDirectory();
    // Another gateway may have made the key a moment ago.
    if (key !== '' && !directory.keyWithHash(keyHash)) directory = await this.engine.currentDirectory(true);
    const info = directory.keyWithHash(keyHash);
    requireLiveKey(info);
    return this.contextOfKey(info, key, request);
  }

  /** The same for a live key, where `key` is its secret or that of a browser's session. */
  contextOfKey(info: KeyInfo, key: string, request: FastifyRequest): CallContext {
    const sent = request.headers;
    const sessionName = header(sent, headers.session) ?? header(sent, headers.mcpSession);
    const caller = {
      member: info.member,
      role: this.engine.directory.state.member(info.member)!.role,
      keyId: info.id,
      kind: info.kind,
      session: sessionName === undefined ? info.id : `${info.id}:${sessionName}`,
      agent: agentInfoOf(sent),
      staffing: staffingIn(sent[headers.staffing]),
      ...sourceOf(sent),
    };
    return {
      caller,
      key,
      project: header(sent, headers.project),
      idempotencyKey: header(sent, headers.idempotencyKey),
      grantRoomBytes: Math.min(Math.max(Number(sent[headers.grantRoom]) || 0, 0), maxGrantRoomBytes),
      signal: closeSignalOf(request.socket),
    };
  }
}

function header(sent: IncomingHttpHeaders, name: string): string | undefined {
  const value = sent[name] as string | undefined;
  if (value !== undefined && value.length > maxHeaderLength) {
    throw new Refusal(
      'TOO_LARGE',
      `The ${name} header is over the limit of ${maxHeaderLength} characters. Shorten it.`,
    );
  }
  return value === '' ? undefined : value;
}

function decodedHeader(sent: IncomingHttpHeaders, name: string): string | undefined {
  const value = header(sent, name);
  try {
    return value === undefined ? undefined : decodeURIComponent(value).replace(/\p{Cc}/gu, '');
  } catch {
    return value;
  }
}

/** A name that is passed over would show the caller every repository's work, so a bad one is refused. */
function sourceOf(sent: IncomingHttpHeaders): CallSource {
  const repository = decodedHeader(sent, headers.repository);
  if (repository !== undefined && !isRepositoryName(repository)) {
    const cause = `${quoted(repository)}, in the Dibs-Repository header, is no repository's name`;
    throw new Refusal('INVALID', `${cause}; ${repositoryNameRule}.`);
  }
  const rootCommit = header(sent, headers.rootCommit);
  if (rootCommit !== undefined && (rootCommit.length < rootCommitLength || !/^[0-9a-f]+$/.test(rootCommit))) {
    const next = `Send at least its first ${rootCommitLength} digits`;
    throw new Refusal('INVALID', `The Dibs-Root-Commit header holds no commit's hash. ${next}.`);
  }
  return { repository, rootCommit: rootCommit?.slice(0, rootCommitLength) };
}

function agentInfoOf(sent: IncomingHttpHeaders): AgentInfo {
  const pushed = sent[headers.pushed];
  return {
    runtime: decodedHeader(sent, headers.runtime),
    machine: decodedHeader(sent, headers.machine),
    resumeId: decodedHeader(sent, headers.resumeId),
    pushed: pushed === undefined ? undefined : pushed === 'true',
  };
}
