import { StreamMask } from '../commands/stream-mask.js';
import { passwordsIn } from './template.js';

/** A password such as "test" or "postgres" is an everyday word too. It is hidden only where it stands as a password. */
const everydayWord = /^([a-z]{1,8}|.{1,5})$/;

/** Hides a database's password in a text that comes in pieces. */
export class PasswordMask extends StreamMask {
  constructor(setting: string) {
    const replacements = passwordsIn(setting).flatMap((password): [string, string][] =>
      everydayWord.test(password)
        ? [
            [`:${password}@`, ':[masked]@'],
            [`password=${password}`, 'password=[masked]'],
          ]
        : [[password, '[masked]']],
    );
    super(() => replacements);
  }
}
