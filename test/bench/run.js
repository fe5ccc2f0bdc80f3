// `npm run bench [-- NAME...]` runs the files NAME.bench.js in this folder, and prints Markdown.
// `NAME:FILTER` hands the benchmark a filter for its cases.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

const known = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.js$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2).map((argument) => argument.split(/:(.*)/));
const unknown = asked.map(([name]) => name).find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Name some of: ${known.join(', ')}.`);
  process.exit(2);
}

/** Linux counts the time for which a virtual machine's host ran others instead. It slows most what waits often. */
function ticks() {
  const counts = existsSync('/proc/stat') ? /^cpu +(.*)/.exec(readFileSync('/proc/stat', 'utf8'))[1].split(' ') : [];
  return { all: counts.slice(0, 8).reduce((sum, count) => sum + Number(count), 0), stolen: Number(counts[7]) };
}

console.log(`Node ${process.versions.node} on ${availableParallelism()} cores of ${cpus()[0].model}`);
for (const [name, filter] of asked.length > 0 ? asked : known.map((name) => [name])) {
  const { title, run } = await import(`./${name}.bench.js`);
  console.log(`\n## ${title}\n\n| Measure | Result | Target |\n| --- | --- | --- |`);
  const before = ticks();
  /** `target` is `{ text, met }`. */
  await run((measure, result, target) => {
    console.log(`| ${measure} | ${result} | ${target ? `${target.text}: ${target.met ? 'met' : '**missed**'}` : ''} |`);
    if (target && !target.met) process.exitCode = 1;
  }, filter);
  const stolen = (ticks().stolen - before.stolen) / (ticks().all - before.all);
  if (stolen >= 0.01) console.log(`\nThe host withheld ${Math.round(100 * stolen)}% of the processor time.`);
}
