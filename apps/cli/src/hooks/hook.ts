import { text } from 'node:stream/consumers';
import type { RepositoryContext } from '#agent/claims/context';
import { agentKey, bindingTo, chosenServer, clientFor, sourceOf } from '#agent/connection';
import { currentFolder, findBinding } from '#agent/home/bindings';
import { updateKeystore } from '#agent/home/keystore';
import { isSameProcess, ownWindow } from '#agent/proxy/window';
import { Refusal } from '#contract/refusal';
import { findRepository } from '#workspace/repository/repository';
import { isRunning } from '#workspace/worktrees/processes';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { briefing, type HookInput, objections } from './events.js';

/** Claude Code stops the step, and shows standard error to the model. */
const blockingExitCode = 2;

/** Never blocks the agent for a fault of its own: an unbound folder is none of its business, and an outage only a notice. */
export async function runHook(event: 'session-start' | keyof typeof objections, options: OutputOptions): Promise<void> {
  const input = await readInput();
  const folder = input.cwd ?? currentFolder();
  if (!findBinding(folder) && !process.env.DIBS_KEY) return;
  try {
    if (event === 'session-start') {
      if (input.session_id) await noteConversation(input.session_id);
      const told = await briefing(await contextAt(folder), input, folder);
      // Gemini CLI shows plain text to the user, and not to the model.
      const forGemini = { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: told } };
      const shown = process.env.GEMINI_SESSION_ID ? JSON.stringify(forGemini) : told;
      if (told || options.json) printResult(options, { context: told }, () => shown);
      return;
    }
    const objection = await objections[event](await contextAt(folder), input);
    if (!objection) return;
    printNotice(objection);
    process.exitCode = blockingExitCode;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    printNotice(`dibs: ${error.message}`);
  }
}

async function readInput(): Promise<HookInput> {
  try {
    const sent = JSON.parse(process.stdin.isTTY ? '' : await text(process.stdin)) as object;
    return Object.fromEntries(Object.entries(sent).filter(([, value]) => typeof value === 'string'));
  } catch {
    throw new Refusal(
      'INVALID',
      "A hook reads Claude Code's JSON from standard input. `dibs bind --client claude` sets that up.",
    );
  }
}

async function contextAt(folder: string): Promise<RepositoryContext> {
  const server = chosenServer(folder);
  const client = clientFor(server, agentKey(server, folder));
  const project = (await client.call('whoami', {})).project ?? bindingTo(server, folder)?.project;
  if (!project) throw new Refusal('INVALID', 'A person key opens every project. Run `dibs bind` to choose one.');
  return {
    client: client.with({ project, ...sourceOf(server, project, folder) }),
    server,
    project,
    repository: await findRepository(folder),
  };
}

/** From now on it is this conversation that gets the window's claims back when it is resumed. */
async function noteConversation(resumeId: string): Promise<void> {
  const window = ownWindow();
  await updateKeystore((keystore) => {
    const others = (keystore.windows ?? []).filter((one) => isRunning(one) && !isSameProcess(one, window));
    keystore.windows = [...others, { ...window, resumeId }];
    for (const claim of keystore.claims ?? []) if (isSameProcess(claim.window, window)) claim.resumeId = resumeId;
  });
}
