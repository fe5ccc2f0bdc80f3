// tsc writes plain files. Without this, a linked `dibs` would stop working whenever `dist` is built afresh.
import { chmodSync, readFileSync } from 'node:fs';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));
for (const file of Object.values(bin)) chmodSync(file, 0o755);
