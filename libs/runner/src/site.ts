import type { DibsClient } from '#contract/client';
import type { HoldReason } from '#contract/operations/jobs';
import { type Base, fetchRemote, findBase } from '#workspace/repository/base';
import type { Repository } from '#workspace/repository/repository';
import type { Agent } from './commands/presets.js';

/** Every command here comes from the user's flags or local settings. */
export interface GateOptions {
  setup?: string;
  verify?: string;
  reviewer?: Agent;
  delivery: 'park' | 'pull-request' | 'land';
  /** For each run of a command. */
  timeoutSeconds: number;
  maxOutputBytes: number;
}

/** One repository and its project, as a runner on this machine sees them. */
export interface Site {
  /** With a runner key. */
  client: DibsClient;
  repository: Repository;
  /** Private to the user. It holds this repository's logs and scratch folders. */
  folder: string;
  options: GateOptions;
  /** Tells the user something. */
  say: (text: string) => void;
}

/** What became of an issue. */
export interface Outcome {
  identifier: string;
  outcome:
    'landed' | 'merged' | 'closed' | 'awaiting-landing' | 'in-review' | 'returned' | 'held' | 'released' | 'lost';
  reason?: HoldReason;
  message: string;
}

/** Offline, it is the base as last fetched. */
export async function currentBase({ repository }: Pick<Site, 'repository'>): Promise<Base> {
  await fetchRemote(repository);
  return findBase(repository);
}
