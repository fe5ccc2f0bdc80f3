import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

// test/forge/run installs the packages of test/forge/package.json outside the checkout.
const folder = process.env.DIBS_FORGE_PACKAGES!;

export const requirePackage = createRequire(join(folder, 'package.json'));
export const packagePath = (path: string) => join(folder, 'node_modules', path);
export const readPackageJson = (path: string) => JSON.parse(readFileSync(packagePath(path), 'utf8'));
