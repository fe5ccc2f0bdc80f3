import { fitsIn, jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import type { Cuttable } from '#contract/results';

export type RestCall = NonNullable<Cuttable['rest']>[number];

/** A text or list in a result that may be cut. */
interface Elastic {
  owner: Cuttable & Record<string, unknown>;
  field: string;
  whole: string | unknown[];
  /** The call that gets what follows the first `kept` characters or items. */
  rest: (kept: number) => RestCall;
  /** Its share of the room, where 1 is that of an issue's body. */
  weight: number;
  /** More follows even where all of `whole` fits. */
  isPartial: boolean;
}

/** The weight of feedback, and of what the caller asked for. It keeps one item at least, so that paging moves on. */
export const focus = 8;
export const focusIf = (isFocus: boolean): { weight: number } => ({ weight: isFocus ? focus : 1 });

/** Cutting less than this saves nothing, because the pointer to the rest takes room too. */
const pointerBytes = 120;
/** A list of objects gets room for a few whose own texts are cut. */
const objectListShare = 4;
/** The search for the largest allowance ends within this factor of it. */
const precision = 1.05;
/** Parts that are this long together are not worth trying whole, or nearly so. */
const hopelessLength = 1_000_000;

/** Cuts the long parts of a result, each by its weight, until it fits, and says on each how to get the rest. */
export class Fitter {
  private readonly elastics: Elastic[] = [];

  /** Register the parts of a list's items before the list. */
  allow<Owner extends Cuttable>(
    owner: Owner,
    field: keyof Owner & string,
    rest: Elastic['rest'],
    { weight = 1, isPartial = false } = {},
  ): void {
    const whole = owner[field] as string | unknown[] | null;
    if (whole?.length) this.elastics.push({ owner: owner as Elastic['owner'], field, whole, rest, weight, isPartial });
  }

  fit<Result extends Cuttable>(result: Result, reservedBytes = 0): Result {
    const room = limits.resultBytes - reservedBytes;
    const mayFit = this.elastics.reduce((sum, { whole }) => sum + whole.length, 0) < hopelessLength;
    if (mayFit && !this.elastics.some(({ isPartial }) => isPartial) && fitsIn(room, result)) return result;
    const fitsWith = (allowance: number): boolean => {
      for (const { owner } of this.elastics) owner.truncated = owner.rest = undefined;
      const cuts = this.elastics.filter((elastic) => cut(elastic, allowance * elastic.weight));
      if (cuts.length > 0) result.truncated = true;
      return jsonBytes(result) <= room;
    };

    // Even the lightest part may have all of the room that the others leave.
    let tooMuch = room / Math.min(1, ...this.elastics.map(({ weight }) => weight));
    if (mayFit && fitsWith(tooMuch)) return result;
    let enough = 0;
    while (tooMuch > Math.max(1, enough) * precision) {
      const between = Math.sqrt(Math.max(1, enough) * tooMuch);
      if (fitsWith(between)) enough = between;
      else tooMuch = between;
    }
    fitsWith(enough);
    return result;
  }
}

function cut({ owner, field, whole, rest, weight, isPartial }: Elastic, allowance: number): boolean {
  const share = typeof whole[0] === 'object' ? objectListShare : 1;
  const fitting = (bytes: number): number =>
    typeof whole === 'string'
      ? charactersWithin(whole, Math.min(bytes, limits.resultBytes))
      : itemsWithin(whole, bytes * share);
  const least = weight === focus ? 1 : 0;
  const kept = fitting(allowance + pointerBytes) === whole.length ? whole.length : Math.max(fitting(allowance), least);
  owner[field] = whole.slice(0, kept);
  if (kept === whole.length && !isPartial) return false;
  owner.truncated = true;
  (owner.rest ??= []).push(rest(kept));
  return true;
}

function charactersWithin(text: string, bytes: number): number {
  let length = Math.min(text.length, Math.floor(bytes));
  for (
    let size = jsonBytes(text.slice(0, length));
    length > 0 && size > bytes;
    size = jsonBytes(text.slice(0, length))
  ) {
    length = Math.floor((length * bytes) / size);
  }
  const splitsAPair = length < text.length && /[\ud800-\udbff]/.test(text[length - 1] ?? '');
  return splitsAPair ? length - 1 : length;
}

function itemsWithin(items: unknown[], bytes: number): number {
  let room = bytes;
  const firstTooMany = items.findIndex((item) => (room -= jsonBytes(item) + 1) < 0);
  return firstTooMany < 0 ? items.length : firstTooMany;
}

/** As many items as fit in a result, and one at least. The caller's cursor gets the rest. */
export function pageOf<Item>(items: Item[], reservedBytes = 600): Item[] {
  return items.slice(0, Math.max(1, itemsWithin(items, limits.resultBytes - reservedBytes)));
}

/** Fits a result whose only long parts are lists, all of which another tool shows in full. */
export function fitLists<Result extends Cuttable>(
  result: Result,
  lists: (keyof Result & string)[],
  tool: string,
): Result {
  const fitter = new Fitter();
  for (const list of lists) fitter.allow(result, list, () => ({ tool, arguments: {} }));
  return fitter.fit(result);
}
