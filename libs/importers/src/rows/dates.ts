import { quoted, Refusal } from '#contract/refusal';
import { folded } from '../input/loose-values.js';

export type DateOrder = 'dmy' | 'mdy';

/** A date under both orders. Most spellings mean the same in each; 25/12/2026 exists in one only. */
export interface WrittenDate extends Record<DateOrder, number | undefined> {
  /** No time of day, or the zoneless midnight that spreadsheets add. */
  wholeDay: boolean;
}

const dayMs = 86_400_000;
const spreadsheetEpochMs = Date.UTC(1899, 11, 30);
const timeOfDay =
  /(?:T|,?\s+(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.? ?m\.?)?\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?: utc| \(.*\))?$/i;

/**
 * Reads a date in any common spelling. A time without a zone is UTC.
 *
 * `date-fns` cannot do this: `parse` needs the exact format and knows neither "Sept" nor "fevrier", and `parseISO`
 * silently takes an offset such as +5:30 for UTC.
 */
export function parseDate(written: string): WrittenDate | undefined {
  if (written.length > 100) return undefined;
  const text = withAmOrPm(written.normalize('NFKC').replace(/^'/, '').trim());
  if (/^(\d{5}(\.\d+)?|\d{10}|\d{13})$/.test(text)) return fromNumber(Number(text));
  const time = timeOfDay.exec(text);
  const sinceMidnight = time ? millisecondsOf(time) : 0;
  if (sinceMidnight === undefined) return undefined;
  const [dmy, mdy] = daysOf(text.slice(0, time?.index)).map((day) => (day === undefined ? day : day + sinceMidnight));
  if (dmy === undefined && mdy === undefined) return undefined;
  return { dmy, mdy, wholeDay: sinceMidnight === 0 && !time?.[6] && !time?.[7] };
}

/** Chinese and Japanese have words of their own for them, before or after the time. */
function withAmOrPm(text: string): string {
  const half = /上午|午前/.test(text) ? 'am' : /下午|午後/.test(text) ? 'pm' : undefined;
  return half ? `${text.replace(/\s?(上午|午前|下午|午後)\s?/, ' ').trim()} ${half}` : text;
}

/** A spreadsheet's day number, or Unix time in seconds or milliseconds. */
function fromNumber(value: number): WrittenDate | undefined {
  if (value < 30_000 || (value > 80_000 && value < 1e9)) return undefined;
  const unixMs = value < 1e10 ? value * 1000 : value;
  const at = value < 1e9 ? spreadsheetEpochMs + Math.round(value * 86_400) * 1000 : unixMs;
  return { dmy: at, mdy: at, wholeDay: value < 1e9 && Number.isInteger(value) };
}

function millisecondsOf(time: RegExpExecArray): number | undefined {
  const part = (index: number): number => Number(time[index] ?? 0);
  const half = time[5]?.toLowerCase();
  if (part(1) > (half ? 12 : 23) || part(2) > 59 || part(3) > 60) return undefined;
  const hours = half ? (part(1) % 12) + (half === 'p' ? 12 : 0) : part(1);
  const offsetMinutes = (time[7] === '-' ? -1 : 1) * (part(8) * 60 + part(9));
  const fraction = Number((time[4] ?? '').slice(0, 3).padEnd(3, '0'));
  return ((hours * 60 + part(2) - offsetMinutes) * 60 + part(3)) * 1000 + fraction;
}

function daysOf(text: string): (number | undefined)[] {
  const plain = text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const numbers = plain.match(/\d+/g) ?? [];
  const [first = '', second = '', third = ''] = numbers;
  if (numbers.length === 3 && /^\d+[-/. 年년]+\d+[-/. 月월]+\d+[.日일]?$/.test(plain)) {
    if (first.length === 4) return both(dayOf(first, second, third));
    return [dayOf(third, second, first), dayOf(third, first, second)];
  }
  const [, day, monthNumber = '', year = ''] = /^(\d+)\/(\d+) ?月\/(\d+)$/.exec(plain) ?? [];
  if (day !== undefined) return both(dayOf(year, monthNumber, day));
  // The month follows any weekday, and "mar" is both in some languages.
  const month = plain
    .match(/\p{L}{3,}|\p{L}月/gu)
    ?.map(monthOf)
    .findLast(Boolean);
  if (numbers.length !== 2 || month === undefined) return [];
  return both(first.length === 4 ? dayOf(first, month, second) : dayOf(second, month, first));
}

function both(day: number | undefined): (number | undefined)[] {
  return [day, day];
}

function dayOf(year: string, month: string | number, day: string): number | undefined {
  const fullYear = year.length === 2 ? Number(year) + (Number(year) < 70 ? 2000 : 1900) : Number(year);
  if (fullYear < 1900 || fullYear > 9998) return undefined;
  const date = new Date(Date.UTC(fullYear, Number(month) - 1, Number(day)));
  return date.getUTCMonth() === Number(month) - 1 && date.getUTCDate() === Number(day) ? date.getTime() : undefined;
}

const locales = ['en', 'en-GB', 'de', 'fr', 'es', 'pt', 'it', 'nl', 'sv', 'ru', 'zh'];
/** Java, and so Jira, has short names that `Intl` has not. */
const javaMonths = { mrz: 3, фев: 2, сен: 9, ноя: 11 };
const months = new Map<string, number>();

function monthOf(word: string): number | undefined {
  if (months.size === 0) {
    for (const [name, month] of Object.entries(javaMonths)) months.set(name, month);
    for (const locale of locales) {
      // A month's name may differ beside a day.
      for (const day of ['numeric', undefined] as const) {
        for (const length of ['long', 'short'] as const) learnMonths(locale, { day, month: length, timeZone: 'UTC' });
      }
    }
  }
  return months.get(folded(word));
}

function learnMonths(locale: string, options: Intl.DateTimeFormatOptions): void {
  const format = new Intl.DateTimeFormat(locale, options);
  for (let month = 1; month <= 12; month++) {
    const name = format.formatToParts(Date.UTC(2000, month - 1)).find(({ type }) => type === 'month');
    months.set(folded(name?.value ?? ''), month);
  }
}

/** Works out whether a backlog puts the day or the month first, from the dates that can be read only one way. */
export class DateOrderEvidence {
  private readonly examples: Partial<Record<DateOrder | 'ambiguous', string>> = {};

  note({ dmy, mdy }: WrittenDate, text: string, where: string): void {
    if (dmy === mdy) return;
    const kind = dmy === undefined ? 'mdy' : mdy === undefined ? 'dmy' : 'ambiguous';
    this.examples[kind] ??= `${quoted(text)} (${where})`;
  }

  /** Undefined when no date depends on the order. */
  settle(given: DateOrder | undefined): { order: DateOrder; because: string } | undefined {
    const { dmy, mdy, ambiguous } = this.examples;
    if (ambiguous === undefined) return undefined;
    if (given) return { order: given, because: '--date-order' };
    if (dmy && !mdy) return { order: 'dmy', because: dmy };
    if (mdy && !dmy) return { order: 'mdy', because: mdy };
    const cause = dmy ? `the file has both ${dmy} and ${mdy}` : 'no other date settles it';
    throw new Refusal(
      'INVALID',
      `The date ${ambiguous} could have its day or its month first, and ${cause}. Add --date-order dmy or --date-order mdy.`,
    );
  }
}

/** Something due on a day is late only once that day is over. */
export function instantOf(date: WrittenDate, order: DateOrder, edge: 'start' | 'end' = 'start'): string {
  const at = date[order] ?? date.dmy ?? date.mdy ?? 0;
  return new Date(edge === 'end' && date.wholeDay ? at + dayMs - 1000 : at).toISOString();
}
