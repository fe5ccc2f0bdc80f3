/** Answers with server-sent events, each named by its `type` if it has one. */
export function sendEvents(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events)
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  response.end();
}

/** Content is a string or a list of parts in all three APIs. */
export function textOf(content) {
  return typeof content === 'string'
    ? content
    : (content ?? []).map((part) => part.text ?? part.encrypted_content ?? '').join('\n');
}
