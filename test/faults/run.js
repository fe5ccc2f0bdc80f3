// `npm run faults`: each kind of run in turn, in a process of its own. The flags are in options.js.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readOptions } from './options.js';

const runs = { queue: 'queue-run.js', landing: 'landing/run.js' };
const { only } = readOptions();
let child;
let isStopped = false;

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    isStopped = true;
    child.kill(signal);
  });
}

for (const kind of only ? [only] : Object.keys(runs)) {
  child = fork(new URL(runs[kind], import.meta.url), process.argv.slice(2));
  const [code] = await once(child, 'exit');
  if (code !== 0) process.exitCode = code ?? 1;
  if (isStopped) break;
}
