/** What is absent was not reported. */
export interface Usage {
  tokens?: number;
  costUsd?: number;
}

export const measures = ['tokens', 'costUsd'] as const;
export type Measure = (typeof measures)[number];

export function sum(...usages: Usage[]): Usage {
  const total: Usage = {};
  for (const usage of usages)
    for (const measure of measures)
      if (usage[measure] !== undefined) total[measure] = (total[measure] ?? 0) + usage[measure];
  return total;
}

/** A longer line is a tool's result, which no reader needs. */
const maxLineCharacters = 16 * 2 ** 20;
const stepCharacters = 200;

/** Tried only on a client's own account of why it failed, never on what a model or a tool printed. */
const limitWords =
  /\b(usage|rate|spend(ing)?)[ _-]limit|hit your \w* ?limit|\bquota\b|exhausted your|resource[ _]exhausted|too many requests|credit balance|out of credits/i;

/** What one run of a coding agent says of itself, read as it comes from its stream of JSON lines. */
export abstract class Report<Event = never> {
  /** The model's last words. */
  answer: string | undefined;
  private conversationId: string | undefined;
  used: Usage = {};
  /** The model has answered, so the conversation is under way. */
  hasBegun = false;
  /** It will use nothing more. */
  isOver = false;
  /** The client stopped itself at the cost that it was allowed. */
  isAtCostCap = false;
  /** The provider refused for now. A client that `isWaiting` does not end by itself. */
  limit: { message: string; resetsAt?: number; isWaiting?: boolean } | undefined;
  /** Undefined in a line that is too long, whose rest is skipped too. */
  private readonly unfinished: Record<'stdout' | 'stderr', string | undefined> = { stdout: '', stderr: '' };

  /** `earlier` is what was already counted of the conversation that this run resumes. */
  constructor(protected readonly earlier: Usage = {}) {}

  get conversation(): string | undefined {
    return this.conversationId;
  }

  /** It goes into commands, so only a plain id is taken. */
  set conversation(id: string | undefined) {
    if (typeof id === 'string' && /^\w[\w-]{0,99}$/.test(id)) this.conversationId = id;
  }

  /** Returns what people are shown of this output. Without `text`, the stream has ended. */
  decode(stream: 'stdout' | 'stderr', text?: string): string {
    const start = this.unfinished[stream];
    const lines = (text ?? (start ? '\n' : '')).split('\n');
    if (start === undefined) lines.shift();
    else lines[0] = start + lines[0];
    const rest = lines.pop();
    this.unfinished[stream] = rest !== undefined && rest.length <= maxLineCharacters ? rest : undefined;
    return lines.map((line) => (stream === 'stdout' ? this.decodeLine(line) : this.readLog(line))).join('');
  }

  /** Returns what people are shown of the event. */
  protected abstract read(event: Event): string | undefined;

  protected readLog(line: string): string {
    return `${line}\n`;
  }

  protected said(text: string): string {
    this.hasBegun = true;
    this.answer = text;
    return `${text}\n`;
  }

  protected did(tool: string, input: unknown): string {
    this.hasBegun = true;
    this.answer = '';
    const step = `${tool} ${JSON.stringify(input ?? '')}`;
    // Half of a secret would not be recognized and masked, so the word that is cut goes whole.
    return `> ${step.length > stepCharacters ? step.slice(0, stepCharacters).replace(/[^\s"]*$/, '…') : step}\n`;
  }

  protected failed(message: string, status?: number): string {
    this.isOver = true;
    if (status === 429 || this.namesLimit(message)) this.limit = { message };
    return `${message}\n`;
  }

  protected namesLimit(message: string): boolean {
    return limitWords.test(message);
  }

  /** For a client that counts from the start of the conversation, however often that was resumed. */
  protected totalled(total: Usage): void {
    for (const measure of measures) {
      const figure = total[measure];
      if (Number.isFinite(figure))
        this.used[measure] = Math.max(this.used[measure] ?? 0, figure! - (this.earlier[measure] ?? 0));
    }
  }

  private decodeLine(line: string): string {
    try {
      const event = JSON.parse(line) as Event & { type?: unknown };
      if (typeof event.type === 'string') return this.read(event) ?? '';
    } catch {
      // A wrapper's banner, or an event of a shape that a later release has.
    }
    return `${line}\n`;
  }
}

/** The sum of those that are counts. Undefined if none is. */
export function count(...figures: unknown[]): number | undefined {
  const counts = figures.filter((figure): figure is number => typeof figure === 'number' && figure >= 0);
  return counts.length > 0 ? counts.reduce((all, figure) => all + figure) : undefined;
}
