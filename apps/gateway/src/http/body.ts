import { isCrowded } from '#contract/crowded-json';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A request's body as JSON, whatever its content type says. Undefined if there is none. */
export function parseBody(body: unknown): unknown {
  if (!(body instanceof Buffer) || body.length === 0) return undefined;
  try {
    const json = utf8.decode(body);
    if (!isCrowded(json)) return JSON.parse(json);
  } catch {
    // The parser's own message would echo the body, and any token in it.
    throw new Refusal('INVALID', 'The request body is not valid JSON in UTF-8. Send one JSON object.');
  }
  const cause = `The request body has over ${limits.requestContainers} objects and lists, or over ${limits.requestFieldNames} different names of fields, which no operation takes.`;
  throw new Refusal('INVALID', `${cause} Check its arguments.`);
}
