import { count, Report } from './report.js';

interface Step {
  reason?: string;
  cost?: number;
  tokens?: { input: number; output: number; reasoning: number; cache?: { read: number; write: number } };
}

type Event = { sessionID?: string } & (
  | { type: 'text'; part: { text: string } }
  | { type: 'tool_use'; part: { tool: string; state?: { input?: unknown } } }
  | { type: 'step_finish'; part: Step }
  | { type: 'error'; error: { name: string; data?: { message?: string; statusCode?: number } } }
);

const refusedRequest =
  /^\S+ level=ERROR \S+ message="stream error" .*?session\.id=(\w+) small=false .*?error\.error="(.*)"/;

/** `opencode run --format json`: tokens and cost with each step. */
export class OpenCodeReport extends Report<Event> {
  protected read(event: Event): string | undefined {
    this.conversation ??= event.sessionID;
    switch (event.type) {
      case 'text':
        return this.said(event.part.text);
      case 'tool_use':
        return this.did(event.part.tool, event.part.state?.input);
      case 'step_finish':
        return void this.readStep(event.part);
      case 'error':
        return this.failed(event.error.data?.message ?? event.error.name, event.error.data?.statusCode);
    }
  }

  /** At a limit it waits in silence, for hours if the provider says so, and tells only its log. */
  protected override readLog(line: string): string {
    const [, conversation, message = ''] = refusedRequest.exec(line) ?? [];
    if (this.namesLimit(message)) {
      this.conversation ??= conversation;
      this.limit = { message: message.replace(/^AI_\w+: /, ''), isWaiting: true };
    }
    return `${line}\n`;
  }

  private readStep({ reason, cost, tokens }: Step): void {
    this.isOver = reason === 'stop';
    const { input, output, reasoning, cache } = tokens ?? {};
    this.used.tokens = count(this.used.tokens, input, output, reasoning, cache?.read, cache?.write);
    // It gives 0 for a model whose price it does not know.
    if (cost) this.used.costUsd = count(this.used.costUsd, cost);
  }
}
