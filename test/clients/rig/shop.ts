import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { Developer } from '../../e2e/cli/testing/developer.js';
import { clients, runClient, setUpClient } from './clients.js';
import { marker, ScriptedModel } from './model.js';

export const model = new ScriptedModel();
beforeAll(() => model.listen());
afterAll(() => model.close());
afterEach(() => expect(model.faults.splice(0)).toEqual([]));

const developer = new Developer();

const files = {
  'package.json': JSON.stringify({ scripts: { test: 'sh ./check' } }),
  check: 'test ! -e broken && echo "Tests passed in $PWD"\n',
  'README.md': 'A shop\n',
};

/** A repository that the client trusts, and for which nothing but `dibs bind` has been done. */
export async function shopFor(client: string, { bind = [], settings } = {}) {
  const shop = await developer.bound({ files, settings, remote: true, args: ['--client', client, ...bind] });
  setUpClient(developer, client, model, shop.root);
  model.requests.length = 0;
  const git = (...args) => developer.git(shop.root, ...args);
  const state = () => [
    git('rev-parse', 'HEAD'),
    git('branch', '--show-current'),
    git('status', '--porcelain', '-uall'),
  ];
  const before = state();
  return {
    ...shop,
    developer,
    git,
    /** Starts the client as its users do, with a prompt that makes the model follow `script`. */
    async ask(script, { flags = [], cwd = shop.root, env, command = clients[client].command } = {}) {
      const name = `s${Object.keys(model.scripts).length}`;
      model.scripts[name] = script;
      const ran = await runClient(
        developer,
        cwd,
        [...command(`Work through the queue. ${marker(name)}`), ...flags],
        env,
      );
      expect(ran).toMatchObject({ code: 0 });
      return { ...ran, steps: model.stepsOf(name) };
    },
    expectUntouched: () => expect(state()).toEqual([...before.slice(0, 2), '']),
    /** The Dash's card for the one agent that holds something. */
    session: async () => (await shop.owner('dash_agents')).sessions[0],
  };
}
