import { type GitResult, tryGit, withoutHooks } from './git.js';
import { declaredDefault } from './remotes.js';
import { listBranches, type Repository } from './repository.js';
import { clearStaleRefLocks } from './stale-locks.js';

export type BranchFilter = (branch: string) => boolean;

/** The refs under `refs/remotes` for one remote, compared with what that remote has today. */
export class TrackingRefs {
  readonly remoteDefault: string | undefined;
  /** The remote's branches, each with its commit. */
  private readonly heads: Map<string, string>;

  /** `listing` is what `git ls-remote --symref` printed. */
  constructor(
    readonly repository: Repository,
    readonly remote: string,
    listing: string,
  ) {
    this.heads = new Map([...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, id, name]) => [name!, id!]));
    this.remoteDefault = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  }

  refOf(branch: string): string {
    return `refs/remotes/${this.remote}/${branch}`;
  }

  /** The remote's branches that are missing here, or at another commit. */
  async outdated(): Promise<string[]> {
    const known = await listBranches(this.repository);
    return [...this.heads.keys()].filter((branch) => known.get(this.refOf(branch)) !== this.heads.get(branch));
  }

  async forgetDropped(matches: BranchFilter): Promise<void> {
    for (const ref of (await listBranches(this.repository)).keys()) {
      const branch = ref.slice(this.refOf('').length);
      if (ref === this.refOf(branch) && !this.heads.has(branch) && matches(branch))
        await this.write(['update-ref', '-d', ref]);
    }
  }

  /** Points `HEAD`, which named `declared` so far, at the remote's default branch. Resolves to the failed call, if any. */
  async followDefault(declared: string | undefined): Promise<GitResult | undefined> {
    const { remoteDefault } = this;
    if (!remoteDefault || remoteDefault === declared || !this.heads.has(remoteDefault)) return undefined;
    await this.clearStaleLocks(['HEAD']);
    const result = await this.write(['symbolic-ref', this.refOf('HEAD'), this.refOf(remoteDefault)]);
    // Another fetch may have done it meanwhile.
    return result.ok || (await declaredDefault(this.repository, this.remote)) === remoteDefault ? undefined : result;
  }

  async clearStaleLocks(branches: string[]): Promise<void> {
    const refs = branches.map((branch) => this.refOf(branch));
    await clearStaleRefLocks(this.repository, refs);
  }

  private write(args: string[]): Promise<GitResult> {
    return tryGit(this.repository.mainCheckout, [...withoutHooks, ...args], { outlivesCaller: true });
  }
}
