import { z } from 'zod';
import { identifier, notBlank, repository, textOfCharacters } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';

export const forgeKinds = ['github', 'gitea'] as const;

/** What joins a project, and one of its repository names or none, to a repository on a forge. */
export interface ForgeConnection {
  /** It stays the same when that repository is connected again. */
  id: string;
  kind: (typeof forgeKinds)[number];
  /** The forge's address. Null is github.com. */
  url: string | null;
  /** `OWNER/REPO`. */
  slug: string;
  /** The repository's page. */
  webUrl: string;
  /** The login under which Dibs writes there. */
  account: string;
  /** The name that `dibs bind --repository` gave. */
  repository: string | null;
  issues: boolean;
  /** Only issues with this label come in. */
  label: string | null;
  /** Issues that were filed in Dibs go out. */
  publish: boolean;
}

/** Trouble with one issue, one pull request or one step, beside which the rounds go on. */
export interface ItemFault {
  item: string;
  problem: string;
  since: string;
}

export interface ForgeStatus extends ForgeConnection {
  /** `waiting` is trouble that passes by itself. `failing` needs an owner, though it is tried again too. */
  state: 'ok' | 'waiting' | 'failing';
  /** Its cause and the next step. */
  problem: string | null;
  failingSince: string | null;
  lastRound: { startedAt: string; endedAt: string; did: Record<string, number> } | null;
  /** The last round that had something to do. */
  lastChange: { at: string; did: Record<string, number> } | null;
  /** The end of the last round that reached the forge and ran every step. */
  syncedAt: string | null;
  nextRoundAt: string | null;
  faults: ItemFault[];
}

/** An outsider's text, as it will reach agents if it is approved. */
export interface WaitingText {
  title: string;
  body: string;
  author: string;
  at: string;
  textHash: string;
  /** Whether the issue has an earlier text, which agents see meanwhile. */
  isEdit: boolean;
  /** Whether comments or invisible characters were taken out of it. */
  hadHiddenText: boolean;
}

const slug = z
  .string()
  .max(200)
  .regex(/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/, 'is not a repository on a forge; write it like acme/shop');

export const forgeOperations = {
  connect_forge: command<{ connection: ForgeConnection; renewed: boolean; warnings: string[] }>()({
    description:
      'Connects the project to a repository on a forge, once that has taken the credential. Called again, it changes ' +
      'only what is sent.',
    input: {
      kind: z.enum(forgeKinds),
      slug: slug.describe('OWNER/REPO'),
      url: textOfCharacters(500).optional().describe("The forge's address. Gitea needs one"),
      credential: notBlank(textOfCharacters(10_000))
        .optional()
        .describe("A token, or with appId the App's private key"),
      appId: z
        .string()
        .regex(/^[\w.]{1,64}$/, "is not a GitHub App's id")
        .optional(),
      repository: repository.optional().describe("By default the caller's"),
      issues: z.boolean().optional().describe('Keep issues in step. On at first'),
      label: textOfCharacters(limits.labelCharacters).optional().describe('Take only issues with it'),
      noLabel: z.boolean().optional().describe('Take all issues again, whatever their labels'),
      publish: z.boolean().optional().describe('Send issues that are filed in Dibs to the forge. Off at first'),
      moved: z.boolean().optional().describe('It is the connected repository, under a new name or address'),
    },
    access: 'owner',
  }),
  forge_status: query<{ connections: ForgeStatus[] }>()({
    description: "The project's connections to forges, their last rounds and their faults.",
    input: {},
    access: 'reader',
  }),
  disconnect_forge: command<{ connection: ForgeConnection }>()({
    description: 'Ends a connection and erases its credential. Issues stay as they are, on both sides.',
    input: { slug: slug.optional().describe("By default the connection of the caller's repository, or the only one") },
    access: 'owner',
  }),
  sync_forge: command<{ finished: boolean; askedAt: number; connections: ForgeStatus[] }>()({
    description: 'Runner and person keys only. Runs a round of each connection now, and waits for it.',
    input: {
      waitSeconds: z.number().min(0).max(60).default(20),
      askedAt: z.int().min(0).optional().describe('From an answer that was not finished, to go on waiting'),
    },
    access: 'worker',
  }),
  get_waiting_text: query<{ text: WaitingText | null }>()({
    description: "An outsider's text that waits for approval. No other operation shows it.",
    input: { identifier },
    access: 'personReader',
  }),
};
