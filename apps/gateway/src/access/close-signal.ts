import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';

/** A connection's requests share one signal. Making one for each is slow on Node 20. */
const signals = new WeakMap<Socket, AbortSignal>();

/** Aborts when that connection closes. */
export function closeSignalOf(socket: Socket): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  const known = signals.get(socket);
  if (known) return known;
  const closed = new AbortController();
  socket.once('close', () => closed.abort());
  // Each pull in a batch of MCP messages listens.
  setMaxListeners(0, closed.signal);
  signals.set(socket, closed.signal);
  return closed.signal;
}
