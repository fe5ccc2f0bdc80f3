import { claudeSettings } from './claude-settings.js';
import { geminiIgnore } from './gemini-ignore.js';
import { claudeHooks, geminiHooks } from './hooks.js';
import { clientNamed, type WiringPart } from './table.js';
import { checkClient, unwireClient, wireClient } from './wiring.js';

const furtherParts: Record<string, WiringPart[]> = {
  // The settings come first, because they look for the hooks to tell what is Dibs's.
  claude: [claudeSettings, claudeHooks],
  gemini: [geminiHooks, geminiIgnore],
};

/** All that Dibs sets up for a client: its server entry, and whatever else that client needs. */
export function wiringPartsOf(name: string): WiringPart[] {
  const client = clientNamed(name);
  const server: WiringPart = {
    title: client.title,
    wire: (root, launch) => wireClient(root, name, launch),
    unwire: (root) => unwireClient(root, name),
    check: (root, launch) => checkClient(root, name, launch),
  };
  return [server, ...(furtherParts[client.name] ?? [])];
}
