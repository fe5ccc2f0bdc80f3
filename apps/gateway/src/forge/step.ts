import type { ForgeConnection } from '#contract/operations/forge';
import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { DecisionContext } from '#domain/project/context';
import type { Project } from '#domain/project/project';
import type { Forge } from '#forge/port';
import type { EventStore } from '#store/port';
import type { TextEvent } from '../results/text-events.js';

/** One part of a connection's round. It can be cut short at any point, and must then do nothing twice. */
export interface Step {
  name: string;
  appliesTo(connection: ForgeConnection, project: Project): boolean;
  /** Whether an event calls for a round before the next is due. It is not asked about the forge's own. */
  wakesOn(event: Recorded<ProjectEvent>): boolean;
  /** A rate limit, an outage or a refused credential ends the round. After any other error, the next step runs. */
  run(round: Round): Promise<void>;
}

/** What a step works with. */
export interface Round {
  connection: ForgeConnection;
  /** The same from round to round, so that it can make conditional requests. */
  forge: Forge;
  /** It may hold events that are not yet committed, so read through `decide` before acting on the forge. */
  project: Project;
  /** Aborts when the lease is lost, the connection ends or the gateway stops. */
  signal: AbortSignal;
  dashUrl: string;
  store: EventStore;
  log: string;
  /** Decides in the forge's name, in the project's commit loop. It may run twice. Rejects once the lease is lost. */
  decide<Answer>(decide: (context: DecisionContext) => Answer): Promise<Answer>;
  eventAt(position: number): Promise<TextEvent>;
  /** The step's own. It is kept outside the log, and is lost with a restore or a disconnection. */
  cursor<Cursor>(): Cursor | undefined;
  saveCursor(cursor: unknown): Promise<void>;
  /** A step that can take minutes calls this now and then. It runs the steps before it again, if they are due. */
  giveWay(): Promise<void>;
  /** Shows in `dibs forge status` until it is cleared. Give the cause and the next step, and no outsider's words. */
  fault(item: string, problem: string): void;
  clearFault(item: string): void;
  /** Counts for `dibs sync`, as in `did('issues filed')`. */
  did(what: string, count?: number): void;
}
