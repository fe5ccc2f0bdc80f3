import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { DibsClient } from '#contract/client';
import type { AgentInfo } from '#contract/headers';
import { Refusal } from '#contract/refusal';
import { findRepository } from '#workspace/repository/repository';
import type { RepositoryContext } from '../claims/context.js';
import { orNothing } from '../claims/worktree-reports.js';
import { agentKey, bindingTo, chosenServer, sourceOf, urlOf } from '../connection.js';
import { localServerName, type ServerName } from '../home/keystore.js';
import { findLocalServer } from '../home/local-server.js';
import type { Program } from './program.js';
import { ownWindow, resumeIdOf } from './window.js';

/** Below the 60 s after which some clients give up on a call. */
const retryMs = 30_000;
/** A server that has only just gone may be on its way back, and must find its data folder free. */
const restartGraceMs = 5000;

/** The proxy's one agent session. It reads the binding for each call, so that `dibs bind` mends a running agent too. */
export class GatewayConnection {
  readonly window = ownWindow();
  /** Every client shares this, so the runtime is sent from the moment that the agent has named itself. */
  readonly agent: AgentInfo = { machine: hostname() };
  /** Only the model's own calls start the local server again, so that `dibs stop` is not undone at once. */
  callsInFlight = 0;
  private readonly session = `mcp-${randomUUID()}`;
  private place?: Pick<RepositoryContext, 'project' | 'repository'> & { key: string };
  private sentResumeId?: string;
  private goneSince: number | undefined = -Infinity;

  constructor(
    readonly program: Program,
    readonly folder: string,
    private readonly namedProject: string | undefined,
  ) {}

  /** Takes what a request says of the client. Codex names its conversation on each call, and a subagent's by its parent's. */
  noteRequest(runtime: string | undefined, meta: Record<string, unknown> = {}): void {
    this.agent.runtime ??= runtime;
    const { threadId, sessionId } = meta;
    if (typeof threadId === 'string') this.sentResumeId = typeof sessionId === 'string' ? sessionId : threadId;
  }

  refreshResumeId(): void {
    this.agent.resumeId =
      process.env.DIBS_RESUME_ID || this.sentResumeId || resumeIdOf(this.window, this.agent.runtime);
  }

  async context(grantRoomBytes?: number): Promise<RepositoryContext> {
    this.refreshResumeId();
    const server = chosenServer(this.folder);
    const key = agentKey(server, this.folder);
    const client = new DibsClient({
      url: server,
      key,
      locate: () => this.locate(server),
      session: this.session,
      agent: this.agent,
      retryMs,
      grantRoomBytes,
    });
    const binding = bindingTo(server, this.folder);
    if (this.place?.key !== key) {
      const keysOwn = key === binding?.key ? binding.project : (await client.call('whoami', {})).project;
      const project = this.namedProject?.trim().toUpperCase() ?? keysOwn ?? binding?.project;
      if (!project) throw new Refusal('INVALID', 'A person key opens every project. Start `dibs mcp` with --project.');
      this.place = { key, project, repository: await orNothing(findRepository(this.folder)) };
    }
    const { project, repository } = this.place;
    return {
      client: client.with({ project, ...sourceOf(server, project, this.folder) }),
      server,
      project,
      repository,
      setup: binding?.setup,
      isWatched: true,
    };
  }

  private async locate(server: ServerName): Promise<string> {
    if (server !== localServerName) return server;
    if (findLocalServer()) this.goneSince = undefined;
    else {
      this.goneSince ??= performance.now();
      const isWanted = this.callsInFlight > 0 || this.goneSince === -Infinity;
      if (isWanted && performance.now() - this.goneSince > restartGraceMs) await this.startServer();
    }
    return urlOf(server);
  }

  private async startServer(): Promise<void> {
    try {
      await this.program.startServer();
    } finally {
      this.goneSince = performance.now();
    }
  }
}
