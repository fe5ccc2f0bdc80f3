import { passwordsIn } from './template.js';

/** A password such as "test" or "postgres" is an everyday word too. It is hidden only where it stands as a password. */
const everydayWord = /^([a-z]{1,8}|.{1,5})$/;

/** Hides a database's password in a text that comes in pieces. */
export class PasswordMask {
  private readonly replacements: [secret: string, shown: string][];
  private held = '';

  constructor(setting: string) {
    this.replacements = passwordsIn(setting).flatMap((password): [string, string][] =>
      everydayWord.test(password)
        ? [
            [`:${password}@`, ':[masked]@'],
            [`password=${password}`, 'password=[masked]'],
          ]
        : [[password, '[masked]']],
    );
  }

  hide(text: string): string {
    return this.replacements.reduce((rest, [secret, shown]) => rest.replaceAll(secret, shown), text);
  }

  /** Keeps back an end that may be the start of the password. */
  next(piece: string): string {
    const text = this.hide(this.held + piece);
    const heldLength = Math.max(0, ...this.replacements.map(([secret]) => overlap(text, secret)));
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
