import { parseArgs } from 'node:util';

const usage = `npm run faults -- [options]
  --only queue|landing  one kind of run; default: both
  --short               the small runs that npm run test:long includes
  --seed N              default: 1
For the landing run:
  --kills N             at least so many, shared among the layouts; default: 200
  --layout NAME         repeatable; default: all
  --jobs N              layouts at once; default: 2
  --main PATH           the main.js of another build
  --keep FOLDER         copy each layout's repositories and log there`;

export function readOptions() {
  const text = { type: 'string' };
  const flags = { only: text, seed: text, kills: text, jobs: text, main: text, keep: text };
  try {
    const { values } = parseArgs({
      options: { ...flags, short: { type: 'boolean' }, layout: { ...text, multiple: true } },
    });
    if (![undefined, 'queue', 'landing'].includes(values.only)) throw new Error('--only takes queue or landing.');
    return {
      ...values,
      seed: wholeNumber(values, 'seed') ?? 1,
      kills: wholeNumber(values, 'kills'),
      jobs: wholeNumber(values, 'jobs'),
    };
  } catch (error) {
    console.error(`${error.message}\n\n${usage}`);
    process.exit(2);
  }
}

function wholeNumber(values, name) {
  if (values[name] === undefined) return undefined;
  if (!/^\d+$/.test(values[name])) throw new Error(`--${name} takes a whole number.`);
  return Number(values[name]);
}
