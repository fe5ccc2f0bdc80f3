import { SmallGiteaWithPulls } from '../support/small-gitea-pulls.js';
import { timeless } from './recorded-work.js';

/** Pull requests in the project PULL. It ends disconnected, so that opening the fixture calls no address. */
export async function shippedWork(server) {
  const project = await server.project({ ...timeless, duplicateCheck: false, delivery: 'pr' }, 'PULL');
  const { owner, file } = project;
  const gitea = await SmallGiteaWithPulls.start();
  const ship = async (identifier, digit, status) => {
    const commit = digit.repeat(40);
    gitea.statuses[commit] = status;
    await gitea.ship(project, identifier, commit);
    return { identifier, commit };
  };
  try {
    await owner.call('connect_forge', { ...gitea.connection, issues: false });
    const { identifier } = await ship(await file({ title: 'Fixed and merged' }), '1', 'failure');
    await owner.call('approve', await ship(identifier, '2', 'success'));
    await ship(await file({ title: 'Closed unmerged' }), '3', 'pending');
    gitea.pulls.at(-1).state = 'closed';
    await ship(await file({ title: 'Still open' }), '4', 'pending');
    await owner.call('disconnect_forge');
  } finally {
    gitea.close();
  }
}
