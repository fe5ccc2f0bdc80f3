import { Refusal } from '#contract/refusal';
import { fields, git } from '../repository/git.js';
import { nameOf } from './text.js';

/** A file as one commit has it. */
export interface Version {
  path: string;
  mode: string;
  id: string;
}

export interface Change {
  before?: Version;
  after?: Version;
}

const noFile = '000000';
export const submoduleMode = '160000';
/** Only a guard: the caller's signal ends a call sooner. */
const networkTimeoutMs = 60_000;

/** Reads commits with git's plumbing, on which no setting for diffs has a hold. A partial clone may fetch for it. */
export class Objects {
  constructor(
    private readonly folder: string,
    private readonly signal?: AbortSignal,
  ) {}

  async forkOf(commit: string, base: string): Promise<string> {
    return (await this.git(['merge-base', commit, base])).trim();
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const query = ['diff-tree', '-r', '-z', '--no-abbrev', '-M', '-l1000', '--ignore-submodules=none', from, to, '--'];
    const listing = fields(await this.git(query), '\0');
    const changes: Change[] = [];
    for (let next = 0; next < listing.length;) {
      const [oldMode, newMode, oldId, newId, status] = listing[next++]!.slice(1).split(' ');
      const oldPath = nameOf(listing[next++]!);
      const newPath = status!.startsWith('R') ? nameOf(listing[next++]!) : oldPath;
      changes.push({
        before: oldMode === noFile ? undefined : { path: oldPath, mode: oldMode!, id: oldId! },
        after: newMode === noFile ? undefined : { path: newPath, mode: newMode!, id: newId! },
      });
    }
    return changes;
  }

  /** In bytes, by id. */
  async sizes(ids: string[]): Promise<Map<string, number>> {
    const lines = fields(await this.git(['cat-file', '--batch-check'], ids), '\n');
    return new Map(lines.map((line, index) => [ids[index]!, sizeIn(line)]));
  }

  async contents(ids: string[]): Promise<Map<string, Buffer>> {
    const output = await this.git(['cat-file', '--batch'], ids);
    const contents = new Map<string, Buffer>();
    let next = 0;
    for (const id of ids) {
      const start = output.indexOf('\n', next) + 1;
      const end = start + sizeIn(output.slice(next, start));
      contents.set(id, Buffer.from(output.slice(start, end), 'latin1'));
      next = end + 1;
    }
    return contents;
  }

  private git(args: string[], ids: string[] = []): Promise<string> {
    const input = ids.map((id) => `${id}\n`).join('');
    const options = { input, encoding: 'latin1', networkTimeoutMs, signal: this.signal } as const;
    return git(this.folder, ['--no-replace-objects', ...args], options);
  }
}

function sizeIn(header: string): number {
  const [id, , size] = header.trim().split(' ');
  if (size === undefined) throw new Refusal('NOT_FOUND', `This clone lacks the object ${id}.`);
  return Number(size);
}
