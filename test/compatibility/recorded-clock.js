import { withClockSkew } from '../faults/fleet.js';
import { timeless } from './recorded-work.js';

/** A clock that was a day behind for one start, in the project TIME. Call it first: it starts servers of its own. */
export async function misdatedWork(machine) {
  const first = await machine.serve();
  const { file } = await first.project(timeless, 'TIME');
  await file({ title: 'Filed before the jump' });
  await first.stop();
  for (const skewMs of [-86_400_000, 0]) {
    const server = await machine.serve([], withClockSkew(skewMs));
    await machine.json(['list', '--project', 'TIME']);
    await server.stop();
  }
}
