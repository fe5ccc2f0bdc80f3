import { seededRandom } from '../../../../test/support/seeded-random.js';
import { mirrorIssues } from './mirror-issues.js';
import { RandomEdits } from './testing/random-edits.js';

// For a longer search: SEED=1 RUNS=400 npm run jest -- mirror/random-edits
const firstSeed = Number(process.env.SEED ?? 1);
const seeds = Array.from({ length: Number(process.env.RUNS ?? 10) }, (_, index) => firstSeed + index);

async function play(seed, run?) {
  const random = seededRandom(seed);
  const edits = new RandomEdits((below) => Math.floor(random() * below), run);
  await edits.play(120).catch((error) => {
    throw new Error(`With SEED=${seed}: ${error.message}`, { cause: error });
  });
  return edits;
}

/** The step, with one field left out of all that it records. */
function forgetting(field) {
  return (round) =>
    mirrorIssues({
      ...round,
      decide: (decide) =>
        round.decide((context) => {
          const { project } = context;
          project.recordOn = (identifier, { type, data }, actor) => {
            const { [field]: _forgotten, ...rest } = data;
            const isPlanted =
              type === 'MirrorUpdated' &&
              data[field] &&
              !data.publishing &&
              project.node(identifier).issue.features.forgeIssue;
            return Object.getPrototypeOf(project).recordOn.call(
              project,
              identifier,
              { type, data: isPlanted ? rest : data },
              actor,
            );
          };
          try {
            return decide(context);
          } finally {
            delete project.recordOn;
          }
        }),
    });
}

test('random edits on both sides, with kills at any step, converge with nothing lost or doubled', async () => {
  let kills = 0;
  for (const seed of seeds) kills += (await play(seed)).kills;
  expect(kills).toBeGreaterThan(10 * seeds.length);
}, 600_000);

test.each([
  ['a write is not noted before it is made', 'sending', /has come back|is lost/],
  ['comments that came in are forgotten', 'comments', /lost or doubled|echoes/],
])('that test fails if %s', async (_fault, field, complaint) => {
  const playAll = async () => {
    for (let seed = 1; seed <= 50; seed++) await play(seed, forgetting(field));
  };
  await expect(playAll()).rejects.toThrow(complaint);
});
