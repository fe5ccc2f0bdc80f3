import { startGitea } from './server.js';

export default async function setup() {
  if (!process.env.DIBS_TEST_GITEA) throw new Error('These suites need Gitea. Run them with: npm run test:forge');
  const { stop, ...address } = await startGitea(process.env.DIBS_TEST_GITEA);
  process.env.DIBS_TEST_GITEA_SERVER = JSON.stringify(address);
  globalThis.stopGitea = stop;
}
