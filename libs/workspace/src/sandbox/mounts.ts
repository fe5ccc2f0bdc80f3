import { readdirSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { entryAt, isInside, realTarget, rethrowBugs } from '../files.js';

type Rule =
  | { kind: 'hidden' }
  /** With a `source`, that stands in for the real thing. */
  | { kind: 'read' | 'write'; source?: string }
  /** A folder in memory, which has some of the real entries of today, read-only. */
  | { kind: 'layer'; shows: (name: string) => boolean; isWritable: boolean };

/** Each entry of a layer is a mount, and bubblewrap takes 9,000 arguments. */
const maxEntriesShown = 1000;
const maxLinks = 40;

/** Undefined for what this user cannot reach, which a sandbox cannot reach either. */
export function reachable<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    rethrowBugs(error);
    return undefined;
  }
}

export const isFolder = (path: string): boolean => reachable(() => statSync(path).isDirectory()) === true;
const exists = (path: string): boolean => reachable(() => statSync(path)) !== undefined;
const realPlace = (path: string): string => reachable(() => realTarget(path)) ?? path;

/** The file system as a sandbox sees it. It starts all read-only. The rule for the longer path wins, and then the later. */
export class Mounts {
  private readonly rules = new Map<string, Rule>([['/', { kind: 'read' }]]);
  /** The symbolic links on the way to what is shown. */
  private readonly links = new Map<string, string>();
  private readonly privateFolders: string[] = [];

  /** `emptyFile` covers a hidden file that cannot be left out. */
  constructor(private readonly emptyFile: string) {}

  hide(path: string): void {
    this.rules.set(realPlace(path), { kind: 'hidden' });
  }

  isHidden(path: string): boolean {
    const real = realPlace(path);
    return (this.rules.get(real) ?? this.above(real).rule).kind === 'hidden';
  }

  read(path: string, source?: string): void {
    if (exists(source ?? path)) this.rules.set(this.follow(path), { kind: 'read', source });
  }

  write(path: string, source?: string): void {
    if (exists(source ?? path)) this.rules.set(this.follow(path), { kind: 'write', source });
  }

  /** Makes a folder a mount of its own, as writable as it is. */
  pin(folder: string): void {
    if (!this.rules.has(folder) && this.above(folder).rule.kind === 'write') this.write(folder);
  }

  /** What is added to the folder goes when the command ends. */
  layer(path: string, shows: (name: string) => boolean): void {
    if (!this.isHidden(path)) this.rules.set(this.follow(path), { kind: 'layer', shows, isWritable: true });
  }

  /** An empty folder of the sandbox's own, in memory or else in `source`, but for what `reveal` puts back. */
  makePrivate(path: string, source?: string): void {
    if (this.isHidden(path)) return;
    if (source) this.write(path, source);
    else this.layer(path, () => false);
    this.privateFolders.push(realPlace(path));
  }

  /** Shows the entry of a private folder in which `path` lies. */
  reveal(path: string): void {
    const real = this.follow(path);
    for (const folder of this.privateFolders.filter((one) => one !== real && isInside(one, real))) {
      const entry = join(folder, relative(folder, real).split(sep)[0]!);
      if (!this.rules.has(entry) && !this.isHidden(entry)) this.read(entry);
    }
  }

  /** Bubblewrap's options. */
  options(): string[] {
    this.leaveOutHidden();
    const steps: [path: string, options: string[]][] = [
      ['/dev', ['--dev', '/dev']],
      ['/proc', ['--proc', '/proc']],
    ];
    const sealed: string[] = [];
    for (const [path, rule] of this.rules) {
      if (rule.kind === 'layer') {
        steps.push([path, [...(path === '/' ? [] : ['--tmpfs', path]), ...this.entriesOf(path, rule.shows)]]);
        if (!rule.isWritable) sealed.push(path);
      } else if (rule.kind !== 'hidden') {
        steps.push([path, [rule.kind === 'read' ? '--ro-bind-try' : '--bind', rule.source ?? path, path]]);
      } else if (isFolder(path)) {
        steps.push([path, ['--tmpfs', path]]);
        sealed.push(path);
      } else if (exists(path) && this.above(path).rule.kind === 'write') {
        steps.push([path, ['--ro-bind', this.emptyFile, path]]);
      }
    }
    for (const [path, target] of this.links) if (!this.isShown(path)) steps.push([path, ['--symlink', target, path]]);
    for (const [path] of steps) this.clearWayTo(path);
    steps.sort(([one], [other]) => one.length - other.length);
    return [...steps.flatMap(([, options]) => options), ...sealed.flatMap((path) => ['--remount-ro', path])];
  }

  /** A mount over a file ends when someone outside replaces that file, and cannot cover one that is made later. */
  private leaveOutHidden(): void {
    const hidden = [...this.rules].filter(([, { kind }]) => kind === 'hidden').map(([path]) => path);
    for (const path of hidden.sort((one, other) => one.length - other.length)) {
      const { folder, rule } = this.above(path);
      const parent = dirname(path);
      if (!this.isShown(path)) {
        const holdsMounts = [...this.rules].some(([other, { kind }]) => kind !== 'hidden' && isInside(path, other));
        if (!holdsMounts) this.rules.delete(path);
      } else if (isFolder(parent) && (rule.kind === 'read' || (rule.kind === 'layer' && folder !== parent))) {
        this.rules.set(parent, { kind: 'layer', shows: () => true, isWritable: false });
      }
    }
  }

  private entriesOf(folder: string, shows: (name: string) => boolean): string[] {
    const entries = (reachable(() => readdirSync(folder, { withFileTypes: true })) ?? []).filter(({ name }) =>
      shows(name),
    );
    // Settings and toolchains have names that begin with a dot.
    entries.sort((one, other) => Number(other.name.startsWith('.')) - Number(one.name.startsWith('.')));
    return entries.slice(0, maxEntriesShown).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (this.rules.has(path) || path === '/dev' || path === '/proc') return [];
      const target = entry.isSymbolicLink() && reachable(() => readlinkSync(path));
      if (target) return ['--symlink', target, path];
      return (entry.isDirectory() || entry.isFile()) && exists(path) ? ['--ro-bind-try', path, path] : [];
    });
  }

  /** The nearest rule for a folder that `path` lies in. */
  private above(path: string): { folder: string; rule: Rule } {
    const folder = dirname(path);
    const rule = this.rules.get(folder);
    return rule ? { folder, rule } : this.above(folder);
  }

  /** Whether the real entry would be there, without a rule of its own. */
  private isShown(path: string): boolean {
    const { folder, rule } = this.above(path);
    if (rule.kind === 'layer') return rule.shows(relative(folder, path).split(sep)[0]!);
    return rule.kind !== 'hidden' && rule.source === undefined;
  }

  /** Bubblewrap would follow a link that an earlier command left in a stand-in, where a mount belongs. */
  private clearWayTo(path: string): void {
    const { folder, rule } = this.above(path);
    if (rule.kind !== 'write' || !rule.source) return;
    let place = rule.source;
    for (const name of relative(folder, path).split(sep)) {
      place = join(place, name);
      if (entryAt(place)?.isDirectory() === false) rmSync(place);
    }
  }

  /** The real place of `path`. Notes the links on the way. */
  private follow(path: string, depth = 0): string {
    if (path === '/' || depth > maxLinks) return path;
    const place = join(this.follow(dirname(path), depth), basename(path));
    const target = reachable(() => readlinkSync(place));
    if (target === undefined) return place;
    this.links.set(place, target);
    return this.follow(resolve(dirname(place), target), depth + 1);
  }
}
