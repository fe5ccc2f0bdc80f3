import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';

const madeUpKey = 'made-up-key-for-a-scripted-model';

/**
 * What a user has set up before they meet Dibs: a model, and trust in one repository. `command` runs a prompt with
 * the client's ordinary approval of edits and commands.
 */
export const clients = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: madeUpKey,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    files: (url, root) => ({
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [madeUpKey.slice(-20)] },
        projects: { [root]: { hasTrustDialogAccepted: true } },
      }),
    }),
    command: (prompt) => ['claude', '--print', prompt, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
  },
  codex: {
    env: () => ({ SCRIPTED_KEY: madeUpKey }),
    files: (url, root) => ({
      '.codex/config.toml': [
        'model_provider = "scripted"',
        '[model_providers.scripted]',
        `name = "scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"\nwire_api = "responses"`,
        // The repositories lie under /tmp, which its sandbox would leave open.
        '[sandbox_workspace_write]\nexclude_slash_tmp = true',
        `[projects.${JSON.stringify(root)}]\ntrust_level = "trusted"`,
      ].join('\n'),
    }),
    command: (prompt) => ['codex', 'exec', '--sandbox', 'workspace-write', prompt],
  },
  gemini: {
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: madeUpKey }),
    files: (url, root) => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
      }),
      '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'TRUST_FOLDER' }),
    }),
    command: (prompt) => ['gemini', '--approval-mode', 'yolo', '--prompt', prompt],
  },
  opencode: {
    // It would wait for a package registry, which is out of reach here.
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1', npm_config_offline: 'true' }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: madeUpKey } } },
      }),
    }),
    command: (prompt) => ['opencode', 'run', prompt],
  },
};

/** Puts the clients on a machine's PATH, and sets one up in its home. */
export function setUpClient(machine, name, model, trustedFolder) {
  if (!process.env.DIBS_CLIENTS_PATH || Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('The real clients run only where there is no network. Use npm run test:clients.');
  const { env, files } = clients[name];
  const TMPDIR = join(machine.folder, 'tmp');
  mkdirSync(TMPDIR, { recursive: true });
  Object.assign(machine.env, env(model.url), { PATH: `${process.env.DIBS_CLIENTS_PATH}:/usr/bin:/bin`, TMPDIR });
  for (const [file, text] of Object.entries(files(model.url, trustedFolder))) {
    mkdirSync(dirname(join(machine.folder, file)), { recursive: true });
    writeFileSync(join(machine.folder, file), text);
  }
}

/** Resolves to `{ code, stdout, stderr }`. */
export function runClient(machine, cwd, [program, ...args], env = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...machine.env, PWD: cwd, ...env }, timeout: 240_000 };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}
