import { appendFileSync, createReadStream, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { eventOf } from './checks/log.js';

// All that a run saw, as one file of JSON lines for each list. The verdict rests on these files alone.

const lists = ['history', 'log', 'losses', 'pushes', 'deliveries', 'faults', 'findings'];

/** A list that is kept on disk and not in memory. */
class Journal {
  length = 0;
  unwritten = '';

  constructor(file) {
    this.file = file;
    writeFileSync(file, '');
  }

  push(item) {
    this.length++;
    this.unwritten += `${JSON.stringify(item)}\n`;
    if (this.unwritten.length > 65_536) this.flush();
  }

  flush() {
    appendFileSync(this.file, this.unwritten);
    this.unwritten = '';
  }
}

export function startEvidence(folder) {
  mkdirSync(folder, { recursive: true });
  const evidence = Object.fromEntries(lists.map((name) => [name, new Journal(join(folder, `${name}.jsonl`))]));
  return { ...evidence, flush: () => lists.forEach((name) => evidence[name].flush()) };
}

/** Has `events` in the place of `log`. */
export async function readEvidence(folder) {
  const read = async (name, convert = (item) => item) => {
    const items = [];
    const lines = createInterface({ input: createReadStream(join(folder, `${name}.jsonl`)) });
    for await (const line of lines) items.push(convert(JSON.parse(line)));
    return items;
  };
  let previousHash = '';
  const events = await read('log', (row) => {
    const event = eventOf(row, previousHash);
    previousHash = row.hash;
    return event;
  });
  const evidence = { events };
  for (const name of lists.filter((name) => name !== 'log')) evidence[name] = await read(name);
  return evidence;
}
