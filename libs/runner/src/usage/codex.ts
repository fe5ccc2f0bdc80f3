import { count, Report } from './report.js';

interface Item {
  type: string;
  text?: string;
  message?: string;
  command?: string;
  tool?: string;
  changes?: unknown;
}

type Event =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed'; usage?: { input_tokens?: number; output_tokens?: number } }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'error'; message: string };

/** `codex exec --json`: tokens at the end, and no cost. */
export class CodexReport extends Report<Event> {
  private lastError = '';

  protected read(event: Event): string | undefined {
    switch (event.type) {
      case 'thread.started':
        this.conversation = event.thread_id;
        return undefined;
      case 'item.started':
        return this.did(event.item.type, event.item.command ?? event.item.tool ?? event.item.changes);
      case 'item.completed':
        if (event.item.type === 'error') return `${event.item.message}\n`;
        return event.item.type === 'agent_message' ? this.said(event.item.text ?? '') : undefined;
      case 'turn.completed':
        this.isOver = true;
        // Cached tokens are part of the input, and reasoning is part of the output.
        this.totalled({ tokens: count(event.usage?.input_tokens, event.usage?.output_tokens) });
        return undefined;
      case 'error':
        // It may yet recover from this one.
        this.lastError = `${event.message}\n`;
        return this.lastError;
      case 'turn.failed':
        return this.failed(event.error.message).replace(this.lastError, '');
    }
  }
}
