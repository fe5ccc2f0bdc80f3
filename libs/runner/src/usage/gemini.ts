import { count, Report } from './report.js';

type Event =
  | { type: 'init'; session_id: string }
  | { type: 'message'; role: string; content: string }
  | { type: 'tool_use'; tool_name: string; parameters: unknown }
  | { type: 'error'; message: string }
  | { type: 'result'; error?: { message: string }; stats?: { total_tokens?: number } };

/** `gemini --output-format stream-json`: tokens at the end, and no cost. */
export class GeminiReport extends Report<Event> {
  protected read(event: Event): string | undefined {
    const lineEnd = this.answer ? '\n' : '';
    switch (event.type) {
      case 'init':
        this.conversation = event.session_id;
        return undefined;
      case 'message':
        if (event.role !== 'assistant') return undefined;
        // Its words come in pieces.
        this.said((this.answer ?? '') + event.content);
        return event.content;
      case 'tool_use':
        return lineEnd + this.did(event.tool_name, event.parameters);
      case 'error':
        return `${lineEnd}${event.message}\n`;
      case 'result':
        this.isOver = true;
        this.used.tokens = count(event.stats?.total_tokens);
        return lineEnd + (event.error ? this.failed(event.error.message) : '');
    }
  }
}
