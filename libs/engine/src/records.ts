import type { RecordStore } from '#store/port';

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
