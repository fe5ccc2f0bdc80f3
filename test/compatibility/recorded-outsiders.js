import { SmallGitea } from '../support/small-gitea.js';
import { timeless } from './recorded-work.js';

/** Outsiders' texts in the project OUT. It ends disconnected, so that opening the fixture calls no address. */
export async function outsidersWork(server) {
  const [{ owner }, gitea] = [await server.project(timeless, 'OUT'), await SmallGitea.start()];
  const write = async (number, body) => {
    gitea.save(number, `From outside, number ${number}`, body);
    await owner.call('sync_forge');
  };
  const approve = async (identifier, decline) => {
    const { textHash } = (await owner.call('get_waiting_text', { identifier })).text;
    await owner.call('approve', { identifier, textHash, decline });
  };
  try {
    await owner.call('connect_forge', gitea.connection);
    await write(1, 'Approved<!-- without this -->');
    await approve('OUT-1');
    await write(1, 'Declined');
    await approve('OUT-1', true);
    await write(2, 'Still waiting');
    await owner.call('disconnect_forge');
  } finally {
    gitea.close();
  }
}
