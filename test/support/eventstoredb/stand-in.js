// As much of EventStoreDB 24.10 as the store uses, in memory. It shows that the store agrees with our reading of the
// server's source, and no more than that. The store relies on these behaviours, read under src/EventStore.Core:
//
// Services/Transport/Grpc/Streams.BatchAppend.cs and Data/Event.cs
// - A BatchAppend is written only once its final message has arrived. Without a deadline, it gets the write timeout.
// - A timeout can follow a write. A wrong version, denied access, a deleted stream and too large an append cannot.
// - One append holds 1 MiB by default, counting data, metadata and twice the length of each type.
// Services/Storage/ReaderIndex/IndexWriter.cs and Services/Storage/StorageWriterService.cs
// - A repeat with the same ids at the same place succeeds and writes nothing. A partial repeat is a wrong version.
// Services/RequestManager/Managers/RequestManagerBase.cs and IndexWriter.cs
// - An append is acknowledged after it is indexed, so it can be read. A rival can be refused before that.
// Services/Transport/Grpc/Streams.Read.cs and RpcExceptions.cs
// - A missing stream reads as StreamNotFound. With requires-leader, a follower answers with the leader's address.
import { setTimeout as sleep } from 'node:timers/promises';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import statuses from '@eventstore/db-client/generated/status_pb.js';
import services from '@eventstore/db-client/generated/streams_grpc_pb.js';
import messages from '@eventstore/db-client/generated/streams_pb.js';
import grpc from '@grpc/grpc-js';
import any from 'google-protobuf/google/protobuf/any_pb.js';

const { BatchAppendResp, ReadReq, ReadResp } = messages;
const maxAppendBytes = 1024 * 1024;
const uuidPattern = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const textOf = (bytes) => Buffer.from(bytes).toString();
const bytesOf = (text) => Buffer.from(text).toString('base64');

export async function startStandIn() {
  const streams = new Map();
  /** Events that count for the next append's check, but cannot be read yet. */
  const unindexed = new Set();

  const standIn = {
    url: '',
    port: 0,
    /** When set, this node is a follower of the one on that port. */
    leaderPort: undefined,
    /** Sees the stream of each append, and may return a fault: see `append`. */
    onAppend: undefined,
    events: (stream) => streams.get(stream) ?? streams.set(stream, []).get(stream),
    /** Writes as another program would. */
    plant: (stream, { id, type, contentType, data }) =>
      standIn.events(stream).push({ id, type, contentType, data: JSON.stringify(data), metadata: '' }),
    close: () => server.forceShutdown(),
  };

  function redirected(call) {
    if (!standIn.leaderPort || call.metadata.get('requires-leader')[0] !== 'true') return false;
    const metadata = new grpc.Metadata();
    metadata.set('exception', 'not-leader');
    metadata.set('leader-endpoint-host', '127.0.0.1');
    metadata.set('leader-endpoint-port', String(standIn.leaderPort));
    call.emit('error', { code: grpc.status.NOT_FOUND, details: 'Leader info available', metadata });
    return true;
  }

  function read(call) {
    if (redirected(call)) return;
    const options = call.request.getOptions();
    if (!options.hasStream() || !options.hasCount() || !options.hasNoFilter() || !options.hasUuidOption()) {
      return void call.emit('error', { code: grpc.status.INVALID_ARGUMENT, details: 'Not a read of one stream' });
    }
    const range = options.getStream();
    const identifier = range.getStreamIdentifier();
    const stream = textOf(identifier.getStreamName_asU8());
    const { $maxCount = Infinity } = JSON.parse(standIn.events(`$$${stream}`).at(-1)?.data ?? '{}');
    const readable = [...standIn.events(stream).entries()]
      .filter(([, event]) => !unindexed.has(event))
      .slice(-$maxCount);
    if (readable.length === 0) {
      call.write(new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier)));
    }
    const from = range.hasEnd() ? Infinity : Number(range.getRevision());
    const wanted =
      options.getReadDirection() === ReadReq.Options.ReadDirection.BACKWARDS
        ? readable.filter(([number]) => number <= from).reverse()
        : readable.filter(([number]) => number >= from);
    for (const [number, event] of wanted.slice(0, Number(options.getCount()))) {
      call.write(responseWith(identifier, number, event));
    }
    call.end();
  }

  async function append(call, request) {
    if (redirected(call)) return;
    if (!request.getIsFinal()) {
      return void call.emit('error', { code: grpc.status.UNIMPLEMENTED, details: 'An append in several messages' });
    }
    const options = request.getOptions();
    const stream = textOf(options.getStreamIdentifier().getStreamName_asU8());
    const proposed = request.getProposedMessagesList().map(eventOf);
    const stored = standIn.events(stream);
    const response = new BatchAppendResp().setCorrelationId(request.getCorrelationId());
    const fail = (kind, details = new shared[kind]()) => void call.write(response.setError(statusOf(kind, details)));
    const fault = standIn.onAppend?.(stream);

    if (fault === 'time out') return fail('Timeout');
    if (!proposed.every(({ id, type }) => uuidPattern.test(id) && type)) return fail('BadRequest');
    if (proposed.reduce((sum, event) => sum + sizeOf(event), 0) > maxAppendBytes) {
      return fail('MaximumAppendSizeExceeded');
    }
    let after = stored.length;
    if (options.hasNoStream()) after = 0;
    if (options.hasStreamPosition()) after = Number(options.getStreamPosition()) + 1;
    if (after === stored.length) stored.push(...proposed);
    else if (!proposed.every(({ id }, index) => stored[after + index]?.id === id)) return fail('WrongExpectedVersion');

    if (fault === 'commit, then time out') return fail('Timeout');
    if (fault === 'commit, then drop the call') return void call.emit('error', { code: grpc.status.UNAVAILABLE });
    if (fault === 'commit, then hang') return;
    if (fault === 'commit slowly') {
      proposed.forEach((event) => unindexed.add(event));
      await sleep(500);
      proposed.forEach((event) => unindexed.delete(event));
    }
    call.write(
      response.setSuccess(new BatchAppendResp.Success().setCurrentRevision(String(after + proposed.length - 1))),
    );
  }

  const server = new grpc.Server();
  server.addService(services.StreamsService, {
    read,
    batchAppend: (call) => call.on('data', (request) => append(call, request)),
  });
  standIn.port = await new Promise((resolve, reject) => {
    const bound = (error, port) => (error ? reject(error) : resolve(port));
    server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), bound);
  });
  standIn.url = `esdb://127.0.0.1:${standIn.port}?tls=false`;
  return standIn;
}

function sizeOf({ type, data, metadata }) {
  return Buffer.byteLength(data + metadata) + 2 * type.length;
}

function eventOf(proposal) {
  return {
    id: proposal.getId().getString(),
    type: proposal.getMetadataMap().get('type'),
    contentType: proposal.getMetadataMap().get('content-type'),
    data: textOf(proposal.getData_asU8()),
    metadata: textOf(proposal.getCustomMetadata_asU8()),
  };
}

function responseWith(identifier, number, { id, type, contentType, data, metadata }) {
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(id))
    .setStreamIdentifier(identifier)
    .setStreamRevision(String(number))
    .setData(bytesOf(data))
    .setCustomMetadata(bytesOf(metadata));
  recorded.getMetadataMap().set('type', type).set('content-type', contentType);
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded));
}

function statusOf(kind, details) {
  const packed = new any.Any();
  packed.pack(details.serializeBinary(), `event_store.client.${kind}`);
  return new statuses.Status().setMessage(kind).setDetails(packed);
}
