import { type BaseOptions, EventStoreDBClient, UnavailableError } from '@eventstore/db-client';
import { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { OutcomeUnknown, StoreRefused, StoreUnavailable } from '../port.js';
import { addressOf } from '../store-url.js';

/** A server that sends nothing for this long is taken to hang. */
const patienceMs = 3000;
// A follower may lag, and a read must include every acknowledged append.
const callOptions: BaseOptions = { requiresLeader: true, deadline: 60_000 };

// Given any other option, the client prints the whole URL, password and all.
const urlOptions = [
  ...['tls', 'tlsCAFile', 'userCertFile', 'userKeyFile', 'connectionName', 'keepAliveInterval', 'keepAliveTimeout'],
  ...['maxDiscoverAttempts', 'discoveryInterval', 'gossipTimeout', 'nodePreference'],
];

type CallArguments = Required<Parameters<StreamsClient['batchAppend']>>;
type Call = ReturnType<StreamsClient['read']> | ReturnType<StreamsClient['batchAppend']>;

/** The members on which the client builds its own commands. They are protected: test them after upgrading it. */
interface ClientCore {
  execute<T>(service: typeof StreamsClient, name: string, action: (streams: StreamsClient) => Promise<T>): Promise<T>;
  callArguments(options: BaseOptions): CallArguments;
  handleError: (streams: StreamsClient, error: Error) => Promise<void>;
}

/**
 * Calls to EventStoreDB that end quickly in an outage. The client does discovery, TLS, login and the move to a new
 * leader. Its ready-made commands are not used: they wait for ever on a server that hangs, reformat JSON, and stamp
 * an append with a deadline from our clock, which a server whose clock is ahead takes for expired.
 */
export class Connection {
  /** The URL without its secrets. */
  readonly address: string;
  private readonly client: ClientCore;
  private streams?: StreamsClient;
  private closed = false;

  constructor(url: string) {
    this.address = addressOf(url);
    this.client = clientFor(url, this.address);
    // The client does not await this, so a failed discovery within it would end the process.
    const { handleError } = this.client;
    this.client.handleError = (streams, error) => handleError(streams, error).catch(() => {});
  }

  /**
   * Starts a call, and passes its responses to `wantsMore` until that declines or the call ends.
   * Rejects with OutcomeUnknown for a write that was started, and otherwise with StoreUnavailable.
   */
  async call<Response>(
    kind: 'read' | 'write',
    start: (streams: StreamsClient, ...callArguments: CallArguments) => Call,
    wantsMore: (response: Response) => boolean,
  ): Promise<void> {
    let call: Call | undefined;
    let abandoned = false;
    let timer: NodeJS.Timeout | undefined;
    let heardAt = performance.now();
    const silence = new Promise<never>((_, reject) => {
      const check = (): void => {
        if (performance.now() - heardAt < patienceMs) return;
        // This kind of error makes the client drop its connection and look for a server again.
        reject(new UnavailableError(undefined, `no answer for ${patienceMs} ms`));
      };
      // If it was this process that stood still, the answer is waiting in the socket: let it be read first.
      timer = setInterval(() => setImmediate(check), patienceMs / 10);
    });
    const run = async (streams: StreamsClient): Promise<void> => {
      this.streams = streams;
      if (abandoned || this.closed) throw new Error('the connection is closed');
      const started = (call = start(streams, ...this.client.callArguments(callOptions)));
      const ended = new Promise<void>((resolve, reject) => {
        let done = false;
        started.on('error', reject);
        started.on('end', resolve);
        started.on('data', (response: Response) => {
          if (done) return;
          heardAt = performance.now();
          done = !wantsMore(response);
          if (done) resolve();
        });
      });
      await Promise.race([ended, silence]);
    };
    try {
      await Promise.race([this.client.execute(StreamsClient, kind, run), silence]);
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      if (call && kind === 'write') {
        throw new OutcomeUnknown(`EventStoreDB did not confirm a write (${reason})`, { cause });
      }
      throw new StoreUnavailable(`EventStoreDB is unavailable (${reason}). Try again shortly`, { cause });
    } finally {
      abandoned = true;
      clearInterval(timer);
      call?.cancel();
    }
  }

  close(): void {
    this.closed = true;
    this.streams?.close();
  }
}

function clientFor(url: string, address: string): ClientCore {
  const names = [...url.matchAll(/[?&]([^=&?]+)=/g)].map(([, name = '']) => name.toLowerCase());
  if (!names.every((name) => urlOptions.some((known) => known.toLowerCase() === name))) {
    throw new StoreRefused(
      `The URL of ${address} has an option that Dibs does not take. Use ${urlOptions.join(', ')}.`,
    );
  }
  try {
    // KurrentDB is the server's later name, which this client does not know.
    return EventStoreDBClient.connectionString(url.replace(/^kurrent(db)?/, 'esdb')) as unknown as ClientCore;
  } catch {
    // The client's message may quote any part of the URL.
    throw new StoreRefused(
      `The URL of ${address} cannot be used. Check its hosts, the values of its options and the files that they name.`,
    );
  }
}
