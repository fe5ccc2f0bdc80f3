// The program that hosts one preview. `startPreview` starts it with the preview's id, and a key in DIBS_KEY.
import { PreviewRecord } from '#agent/previews/records';
import { Host } from './host.js';

const key = process.env.DIBS_KEY!;
delete process.env.DIBS_KEY;
const record = PreviewRecord.find(process.argv[2]!);
if (record) {
  const host = new Host(record, key);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => host.stop());
  await host.run();
}
