import { startTcpRelay } from '../../../support/tcp-relay.js';

/** A relay in front of the developer's server, with the environment that leads through it. It notes each operation. */
export async function relayed(developer, shop, kind = 'agent') {
  const relay = await startTcpRelay(developer.read('server.json').url);
  developer.farewells.push(() => relay.close());
  const { key } = await shop.owner('create_key', { kind, project: shop.prefix });
  const sent = [];
  const faults = new Map();
  relay.onRequest = (bytes) => {
    const operation = /^POST \/api\/v1\/(\w+)/.exec(bytes)?.[1];
    sent.push(operation);
    const fault = faults.get(operation);
    faults.delete(operation);
    return fault;
  };
  return {
    relay,
    env: { DIBS_URL: relay.url, DIBS_KEY: key },
    count: (operation) => sent.filter((one) => one === operation).length,
    /** The next request for that operation meets one of the relay's faults. */
    failNext: (operation, fault) => faults.set(operation, fault),
  };
}
