import { join } from 'node:path';
import { entryAt, readIfPresent } from '../files.js';

const maxFileBytes = 2 ** 20;
const packageManagers = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun run',
  'bun.lockb': 'bun run',
};
const byFile = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pytest.ini': 'pytest',
  'pyproject.toml': 'pytest',
  gradlew: './gradlew test',
  'pom.xml': 'mvn test',
  'mix.exs': 'mix test',
  'test.sh': 'sh test.sh',
};

/** What probably runs a checkout's tests. It is only ever suggested, and no text of it comes from the repository. */
export function guessTestCommand(root: string): string | undefined {
  const firstIn = (table: Record<string, string>): string | undefined =>
    Object.entries(table).find(([file]) => entryAt(join(root, file)))?.[1];
  const textOf = (file: string): string => {
    const entry = entryAt(join(root, file));
    return (entry?.isFile() && entry.size <= maxFileBytes && readIfPresent(join(root, file))) || '';
  };
  // `npm init` writes a test script that only fails.
  if (/"test"\s*:\s*"(?!echo \\"Error: no test)/.test(textOf('package.json')))
    return `${firstIn(packageManagers) ?? 'npm'} test`;
  return /^test\s*:/m.test(textOf('Makefile')) ? 'make test' : firstIn(byFile);
}
