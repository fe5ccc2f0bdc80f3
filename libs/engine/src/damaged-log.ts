/** An event that cannot be read, or does not fit those before it. */
export class DamagedLog extends Error {
  constructor(log: string, position: number, cause: unknown) {
    super(
      `Event ${position} of the log ${log} cannot be applied. The store may be damaged, for example by copying its files ` +
        'while a server was writing. Keep it, and restore a backup into a new store.',
      { cause },
    );
  }
}
