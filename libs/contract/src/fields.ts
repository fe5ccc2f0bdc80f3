import { z } from 'zod';
import { jsonBytes, utf8Bytes } from './bytes.js';
import { limits } from './limits.js';
import { isRepositoryName, repositoryNameRule } from './repositories.js';
import { priorities } from './vocabulary.js';

/** Marks a failed check as a passed limit: TOO_LARGE rather than INVALID. */
export function limit(message: string): { message: string; params: { tooLarge: true } } {
  return { message, params: { tooLarge: true } };
}

function textOfBytes(maxBytes: number, measure = utf8Bytes): z.ZodString {
  return z
    .string()
    .refine((text) => measure(text) <= maxBytes, limit(`is over the limit of ${maxBytes / 1024} KiB; shorten it`));
}

export function textOfCharacters(max: number): z.ZodString {
  const fits = (text: string): boolean => text.length <= max || (text.length <= 2 * max && [...text].length <= max);
  return z.string().refine(fits, limit(`is over the limit of ${max} characters; shorten it`));
}

/** A list that is checked only as far as its first faulty item. By itself, Zod stops only at one of the wrong type. */
export function untilFault<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item.check((payload) => void (payload.aborted ||= payload.issues.length > 0)));
}

export function listOf<Item extends z.ZodType>(item: Item, max: number): z.ZodArray<Item> {
  return untilFault(item)
    .refine((items) => items.length <= max, limit(`is over the limit of ${max} items; send fewer`))
    .meta({ maxItems: max });
}

export function notBlank(text: z.ZodString): z.ZodString {
  return text.refine((sent) => sent.trim() !== '', 'is blank; write one');
}

const isoTime = z.union([z.iso.datetime({ offset: true, local: true }), z.iso.date()]);

/** Milliseconds since 1970 for a `time` field. A time with no offset is in UTC, wherever the server runs. */
export function instantOf(text: string): number {
  return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}

export const identifier = z.string().max(100);
/** Short enough that a whole plan's refs fit in its result. */
export const ref = notBlank(z.string().trim()).refine(
  (text) => jsonBytes(text) - 2 <= limits.refBytes,
  limit(`is over the limit of ${limits.refBytes} bytes; shorten it`),
);
export const claimToken = z.string().max(200);
/** Only over HTTP: a model's claim token does this job, so no tool lists it. */
export const seenRevision = z
  .int()
  .min(0)
  .optional()
  .describe('Refuse if its status, holder, handover or reason to wait has changed since this revision');
export const cursor = z.string().max(200);
export const name = z.string().max(200);
export const repository = z.string().trim().refine(isRepositoryName, `is no repository's name; ${repositoryNameRule}`);
export const title = notBlank(textOfCharacters(limits.titleCharacters));
export const body = textOfBytes(limits.bodyBytes);
export const note = notBlank(textOfBytes(limits.noteBytes));
export const rules = textOfBytes(limits.rulesBytes, jsonBytes);
export const commit = textOfCharacters(200);
export const labels = listOf(textOfCharacters(limits.labelCharacters).min(1), limits.labels);
export const path = textOfCharacters(limits.pathCharacters);
export const touches = listOf(path, limits.touches);
export const identifiers = listOf(identifier, limits.links);
export const priority = z.enum(priorities);
export const time = z
  .string()
  .refine(
    (text) => isoTime.safeParse(text).success && !Number.isNaN(instantOf(text)),
    'is not an ISO 8601 time; write it like 2027-03-01T17:00:00Z',
  );
