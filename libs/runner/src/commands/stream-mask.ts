/** Hides secrets in a text that comes in pieces. */
export class StreamMask {
  private held = '';

  /** `replacements` is asked anew for each piece, since a token may be renewed while a command runs. */
  constructor(private readonly replacements: () => [secret: string, shown: string][]) {}

  hide(text: string): string {
    return this.replacements().reduce((rest, [secret, shown]) => rest.replaceAll(secret, shown), text);
  }

  /** Keeps back an end that may be the start of a secret. */
  next(piece: string): string {
    const text = this.hide(this.held + piece);
    const heldLength = Math.max(0, ...this.replacements().map(([secret]) => overlap(text, secret)));
    this.held = text.slice(text.length - heldLength);
    return text.slice(0, text.length - heldLength);
  }

  rest(): string {
    return this.held;
  }
}

/** The length of the longest end of `text` with which `secret` begins. */
function overlap(text: string, secret: string): number {
  let length = secret.length - 1;
  while (length > 0 && !text.endsWith(secret.slice(0, length))) length--;
  return length;
}
