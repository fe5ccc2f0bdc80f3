import { jsonBytes } from '#contract/bytes';

/** Where some clients cut a result. The gateway stays a little below it, which leaves the proxy some room. */
export const maxResultBytes = 20_000;
const maxNoticeCharacters = 2000;

interface Notice {
  text: string;
  afterwards?: () => void;
  isCurrent?: () => boolean;
}

/** What the proxy has to tell the model. MCP has no way to interrupt it, so each goes out with the next result that has room. */
export class Notices {
  private waiting: Notice[] = [];

  tell(text: string, afterwards?: () => void): void {
    this.waiting.push({ text: text.slice(0, maxNoticeCharacters), afterwards });
  }

  /** For advice that would mislead once its claim has ended. */
  tellWhile(isCurrent: () => boolean, text: string): void {
    this.waiting.push({ text: text.slice(0, maxNoticeCharacters), isCurrent });
  }

  /** The gateway's own warnings stay, and come first. */
  attachTo(result: { warnings?: string[] }, ownWarnings: string[] = []): object {
    for (const warning of ownWarnings) this.tell(warning);
    this.waiting = this.waiting.filter(({ isCurrent }) => isCurrent?.() ?? true);
    const warnings = [...(result.warnings ?? [])];
    while (
      this.waiting[0] &&
      jsonBytes({ ...result, warnings: [...warnings, this.waiting[0].text] }) < maxResultBytes
    ) {
      const { text, afterwards } = this.waiting.shift()!;
      warnings.push(text);
      afterwards?.();
    }
    return warnings.length > 0 ? { ...result, warnings } : result;
  }
}
