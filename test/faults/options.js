import { parseArgs } from 'node:util';

const usage = `npm run faults -- [options]
  --only queue|landing  one kind of run; default: both
  --short               the small runs that npm run test:long includes
  --seed N              default: 1
  --keep FOLDER         keep what was seen there; the queue run also keeps it after a violation
For the queue run:
  --store NAME          postgres or embedded; default: postgres
  --operations N        at least so many; default: 100000
  --faults N            default: 40
  --fault WORDS         only the faults whose names have these words, such as clock
  --judge FOLDER        run nothing, and check what a run has kept there
For the landing run:
  --kills N             at least so many, shared among the layouts; default: 200
  --layout NAME         repeatable; default: all
  --jobs N              layouts at once; default: 2
  --main PATH           the main.js of another build`;

export function readOptions() {
  const text = { type: 'string' };
  const flags = { only: text, seed: text, kills: text, jobs: text, main: text, keep: text };
  const queueFlags = {
    store: { ...text, default: 'postgres' },
    operations: text,
    faults: text,
    fault: text,
    judge: text,
  };
  try {
    const { values } = parseArgs({
      options: { ...flags, ...queueFlags, short: { type: 'boolean' }, layout: { ...text, multiple: true } },
    });
    if (![undefined, 'queue', 'landing'].includes(values.only)) throw new Error('--only takes queue or landing.');
    if (!['postgres', 'embedded'].includes(values.store)) throw new Error('--store takes postgres or embedded.');
    return {
      ...values,
      only: values.judge ? 'queue' : values.only,
      operations: wholeNumber(values, 'operations'),
      faults: wholeNumber(values, 'faults'),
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
