import { Refusal } from '#contract/refusal';
import { decodeText } from '#workspace/files';
import { questions } from '../terminal/questions.js';

const maxBytes = 20_000;

/** Those that the forges' own tools read. They may be set for other purposes, so they come last. */
const variablesOf = { github: ['GH_TOKEN', 'GITHUB_TOKEN'], gitea: ['GITEA_TOKEN'] };

interface Found {
  credential: string;
  source: string;
}

/** Undefined keeps the one that the server has. */
export async function findCredential(kind: keyof typeof variablesOf, keepsToken: boolean): Promise<Found | undefined> {
  const given = fromVariable('DIBS_FORGE_TOKEN') ?? (await fromInput());
  if (given) return given;
  // Someone who only changes an option must not swap a bot's token for whichever their shell has.
  if (keepsToken) return undefined;
  return variablesOf[kind].map(fromVariable).find(Boolean) ?? fromPrompt();
}

async function fromPrompt(): Promise<Found | undefined> {
  const credential = (await (await questions())?.secret('Token'))?.trim();
  return credential ? { credential, source: 'the prompt' } : undefined;
}

function fromVariable(source: string): Found | undefined {
  const credential = process.env[source]?.trim();
  return credential ? { credential, source } : undefined;
}

async function fromInput(): Promise<Found | undefined> {
  if (process.stdin.isTTY) return undefined;
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > maxBytes)
      throw new Refusal('TOO_LARGE', 'Standard input is too long for a credential. Give the token alone.');
  }
  const credential = decodeText(bytes).trim();
  return credential ? { credential, source: 'standard input' } : undefined;
}
