import { count, Report } from './report.js';

type Tokens = Partial<
  Record<'input_tokens' | 'output_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens', number>
>;
type ModelTokens = Record<'inputTokens' | 'outputTokens' | 'cacheReadInputTokens' | 'cacheCreationInputTokens', number>;
type Block = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input: unknown } | { type: 'thinking' };

interface Message {
  type: 'assistant';
  is_api_error_message?: boolean;
  message: { id: string; usage?: Tokens; content: Block[] };
}

interface Result {
  type: 'result';
  subtype?: string;
  is_error?: boolean;
  api_error_status?: number;
  result?: string;
  errors?: string[];
  total_cost_usd?: number;
  usage?: Tokens;
  modelUsage?: Record<string, ModelTokens>;
}

type Event = { session_id?: string } & (
  | Message
  | Result
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: 'system' | 'user' }
);

/** `claude --output-format stream-json`: tokens with each step, and the cost at the end. */
export class ClaudeReport extends Report<Event> {
  private readonly countedMessages = new Set<string>();
  private resetsAt: number | undefined;

  protected read(event: Event): string | undefined {
    this.conversation ??= event.session_id;
    if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.resetsAt = status === 'rejected' && resetsAt ? 1000 * resetsAt : undefined;
    }
    if (event.type === 'assistant' && !event.is_api_error_message) return this.readMessage(event);
    return event.type === 'result' ? this.readResult(event) : undefined;
  }

  private readMessage({ message: { id, usage, content } }: Message): string {
    // The last message waits for the result, so that a budget does not cut off a run that is ending anyway.
    if (content.some(({ type }) => type === 'tool_use') && !this.countedMessages.has(id)) {
      this.countedMessages.add(id);
      this.used.tokens = count(this.used.tokens, tokensIn(usage));
    }
    const shown = content.map((block) => {
      if (block.type === 'text') return this.said(block.text);
      return block.type === 'tool_use' ? this.did(block.name, block.input) : '';
    });
    return shown.join('');
  }

  private readResult(event: Result): string | undefined {
    this.isOver = true;
    this.isAtCostCap = event.subtype === 'error_max_budget_usd';
    const own = tokensIn(event.usage);
    if (own !== undefined) this.used.tokens = Math.max(own, this.used.tokens ?? 0);
    // Unlike `usage`, these include subagents.
    const byModel = Object.values(event.modelUsage ?? {}).map((model) =>
      count(model.inputTokens, model.outputTokens, model.cacheReadInputTokens, model.cacheCreationInputTokens),
    );
    this.totalled({ tokens: count(...byModel), costUsd: event.total_cost_usd });
    const text = event.result ?? event.errors?.join('\n') ?? '';
    if (!event.is_error) return text === this.answer ? undefined : this.said(text);
    const shown = this.failed(text, event.api_error_status);
    if (this.limit) this.limit.resetsAt = this.resetsAt;
    return shown;
  }
}

function tokensIn(usage: Tokens = {}): number | undefined {
  return count(
    usage.input_tokens,
    usage.output_tokens,
    usage.cache_read_input_tokens,
    usage.cache_creation_input_tokens,
  );
}
