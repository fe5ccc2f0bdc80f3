import { spawn } from 'node:child_process';
import { connect, connectForIssue, connectToProject, type ProjectOptions } from '#agent/connection';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';

export interface LinkOptions extends OutputOptions {
  open: boolean;
}

export type DashOptions = LinkOptions & ProjectOptions;

const openers: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

export async function openDash(identifier: string | undefined, options: DashOptions): Promise<void> {
  if (identifier !== undefined) {
    const client = await connectForIssue(options, identifier);
    const found = await client.call('check_claim', { identifier });
    return offerLink(client, options, `/p/${client.options.project}/issues/${found.identifier}`);
  }
  const client = await connectToProject(options).catch((error: unknown) => {
    // With no project, or with several, the Dash is a good place to choose one.
    if (error instanceof Refusal && error.code === 'INVALID') return connect();
    throw error;
  });
  // A project's own address leads to the Inbox if something waits there.
  const { project } = client.options;
  await offerLink(client, options, project && `/p/${project}`);
}

/** Prints a sign-in link and, unless the output is JSON, opens it. */
export async function offerLink(client: DibsClient, options: LinkOptions, page?: string): Promise<void> {
  const { path: usual, expiresAt } = await client.call('create_dash_link', {});
  const path = page === undefined ? usual : page + usual.slice(usual.indexOf('#'));
  const url = new URL(`${client.options.url.replace(/\/+$/, '')}/${path.slice(1)}`).href;
  printResult(options, { url, expiresAt }, () => url);
  if (options.json) return;
  printNotice(`That link signs one browser in, once, until ${new Date(expiresAt).toLocaleTimeString()}.`);
  if (options.open) openInBrowser(url);
}

function openInBrowser(url: string): void {
  const [command, ...args] = process.env.BROWSER ? [process.env.BROWSER] : (openers[process.platform] ?? ['xdg-open']);
  spawn(command!, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => printNotice('No browser could be started here, so open the link yourself.'))
    .unref();
}
