import { execFileSync } from 'node:child_process';
import { eventually } from '../../e2e/cli/testing/developer.js';

/** Starts Claude Code in tmux, for what it does only in a terminal. The user has approved the dibs server. */
export function claudeInTerminal({ developer, root }, args: string[], env = {}) {
  const options = { env: { ...developer.env, ...env }, cwd: root, encoding: 'utf8' } as const;
  const tmux = (...words) => execFileSync('tmux', ['-S', `${developer.folder}/tmux`, ...words], options);
  const shows = (text) => eventually(() => tmux('capture-pane', '-p').includes(text));
  const approved = JSON.stringify({ enabledMcpjsonServers: ['dibs'] });
  const command = ['claude', ...args, '--permission-mode', 'acceptEdits', '--settings', approved];
  tmux('new-session', '-d', '-x', '150', '-y', '50', ...command);
  return {
    shows,
    async enter(text) {
      tmux('send-keys', '-l', text);
      await shows(text);
      tmux('send-keys', 'Enter');
    },
    close: () => tmux('kill-server'),
  };
}
