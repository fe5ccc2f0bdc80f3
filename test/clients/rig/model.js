import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropic } from './apis/anthropic.js';
import { gemini } from './apis/gemini.js';
import { openai } from './apis/openai.js';

const apis = [anthropic, openai, gemini];
const markerPattern = /\[script:([\w-]+)\]/g;

/** Put this into a prompt, and the model follows the script of that name. */
export const marker = (name) => `[script:${name}]`;

/** A script returns this, and the provider answers that the user's allowance is used up. */
export const usageLimit = Symbol('usage limit');

/**
 * Stands in for the model providers. A script is a generator: it yields a step, gets the tool's result as text, and
 * returns the model's last words. Each request replays it over the results so far, so the model keeps no conversation.
 */
export class ScriptedModel {
  scripts = {};
  /** Every request that followed a script: its `script`, `prompt`, `body` and the `steps` so far, with their results. */
  requests = [];
  /** What scripts threw. */
  faults = [];

  async listen() {
    this.server = createServer((request, response) =>
      this.answer(request, response).catch((error) => {
        this.faults.push(error);
        response.writeHead(400).end();
      }),
    );
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** The steps of a script's latest conversation, each with its `result`. */
  stepsOf(script) {
    return this.requests.findLast((request) => request.script === script)?.steps ?? [];
  }

  async answer(request, response) {
    const api = apis.find(({ path }) => request.method === 'POST' && path.test(request.url));
    if (!api) return void response.writeHead(404).end();
    const body = await json(request);
    const tools = api.toolsOf(body);
    const next = tools.length > 0 ? await this.nextStep(api.turnsOf(body), body) : 'Done.';
    if (next === usageLimit) {
      response.writeHead(429, { 'content-type': 'application/json', 'retry-after': '7200' });
      return void response.end(JSON.stringify(api.usageLimit));
    }
    api.reply(response, typeof next === 'string' ? { text: next } : { calls: [next].flat() }, { body, tools, request });
  }

  /** `turns` are the user's texts and the tools' results. The latest marker chooses the script. */
  async nextStep(turns, body) {
    const start = turns.findLastIndex(({ text }) => text?.match(markerPattern));
    if (start < 0) return 'Done.';
    const prompt = turns[start].text;
    const script = [...prompt.matchAll(markerPattern)].at(-1)[1];
    const results = turns.slice(start).flatMap(({ result }) => result ?? []);
    const steps = [];
    this.requests.push({ script, prompt, body, steps });

    const run = this.scripts[script](prompt);
    let next = await run.next();
    while (!next.done && results.length > 0) {
      const calls = [next.value].flat();
      const answers = results.splice(0, calls.length);
      steps.push(...calls.map((call, index) => ({ ...call, result: answers[index] })));
      next = await run.next(Array.isArray(next.value) ? answers : answers[0]);
    }
    return next.value;
  }
}
