import type { RecordStore } from '#store/port';

/** A record as it was read. Its version is the fence: once anyone else has written, no change is stored. */
export class FencedRecord<Value> {
  private writing = Promise.resolve(true);

  private constructor(
    private readonly records: RecordStore,
    private readonly key: string,
    private version: number,
    public value: Value | undefined,
  ) {}

  static async read<Value>(records: RecordStore, key: string): Promise<FencedRecord<Value>> {
    const { version, value } = await records.read(key);
    return new FencedRecord(records, key, version, value === null ? undefined : (JSON.parse(value) as Value));
  }

  /** Writes take turns, and after one that failed, all fail. */
  write(value: Value): Promise<boolean> {
    this.value = value;
    return (this.writing = this.writing.then(
      (isOurs) => isOurs && this.records.write(this.key, this.version++, JSON.stringify(value)),
    ));
  }
}

/** Changes a record's value, and starts over if another gateway wrote it meanwhile. Undefined stands for no value. */
export async function changeRecord<Value, Changed extends Value | undefined>(
  records: RecordStore,
  key: string,
  change: (value: Value | undefined) => Changed,
): Promise<Changed> {
  for (;;) {
    const { version, value } = await records.read(key);
    const changed = change(value === null ? undefined : (JSON.parse(value) as Value));
    const json = changed === undefined ? null : JSON.stringify(changed);
    if (json === value || (await records.write(key, version, json))) return changed;
  }
}
