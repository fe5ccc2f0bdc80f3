/** The names of a path, or the characters of a text. */
type Keys = ArrayLike<string>;

/** It stands for the first `depth` of `keys`. */
interface Branch<Value> {
  keys: Keys;
  depth: number;
  value?: Value;
  children?: Map<string, Branch<Value>>;
}

/** Values under sequences of keys. It branches only where sequences part, so a long one takes no more room than a short one. */
export class Trie<Value> {
  private readonly root: Branch<Value> = { keys: [], depth: 0 };

  get(keys: Keys): Value | undefined {
    const last = this.branchesTo(keys).at(-1)!;
    return last.depth === keys.length ? last.value : undefined;
  }

  set(keys: Keys, value: Value): void {
    let branch = this.root;
    while (branch.depth < keys.length) {
      const key = keys[branch.depth]!;
      const children = (branch.children ??= new Map<string, Branch<Value>>());
      let child = children.get(key) ?? { keys, depth: keys.length };
      const depth = sharedDepth(child, keys, branch.depth);
      if (depth < child.depth) child = { keys, depth, children: new Map([[child.keys[depth]!, child]]) };
      children.set(key, child);
      branch = child;
    }
    branch.value = value;
  }

  /** The keys must have a value. */
  delete(keys: Keys): void {
    const branches = this.branchesTo(keys);
    branches.at(-1)!.value = undefined;
    for (let index = branches.length - 1; index > 0; index--) {
      const { value, children } = branches[index]!;
      if (value !== undefined || (children?.size ?? 0) > 1) break;
      const parent = branches[index - 1]!;
      const [onlyChild] = children?.values() ?? [];
      if (onlyChild) parent.children!.set(keys[parent.depth]!, onlyChild);
      else parent.children!.delete(keys[parent.depth]!);
    }
  }

  /** The values under every start of these keys, shortest first. */
  above(keys: Keys): Value[] {
    return this.branchesTo(keys).flatMap(({ value, depth }) =>
      value !== undefined && depth <= keys.length ? [value] : [],
    );
  }

  /** The values under every start of these keys, then under all that starts with them, shortest first. */
  *inLineWith(keys: Keys): Generator<Value> {
    const branches = this.branchesTo(keys);
    for (const { value } of branches) if (value !== undefined) yield value;
    const last = branches.at(-1)!;
    if (last.depth < keys.length || !last.children) return;
    const pending = [last.children];
    for (const children of pending) {
      for (const child of children.values()) {
        if (child.value !== undefined) yield child.value;
        if (child.children) pending.push(child.children);
      }
    }
  }

  /** The last branch may go on past the end of the keys. */
  private branchesTo(keys: Keys): Branch<Value>[] {
    const branches = [this.root];
    for (let branch = this.root; branch.depth < keys.length;) {
      const child = branch.children?.get(keys[branch.depth]!);
      if (!child || sharedDepth(child, keys, branch.depth) < Math.min(child.depth, keys.length)) break;
      branches.push((branch = child));
    }
    return branches;
  }
}

function sharedDepth(branch: Branch<unknown>, keys: Keys, from: number): number {
  const end = Math.min(branch.depth, keys.length);
  let depth = from;
  while (depth < end && branch.keys[depth] === keys[depth]) depth++;
  return depth;
}
