/** A state of an automaton. It is searched from its end, so that one search answers a lookahead for every position. */
interface State {
  id: number;
  before: State[];
  /** How many characters it takes. */
  width: 0 | 1;
  holdsAt?: (text: string, position: number) => boolean;
}

interface Part {
  first: State;
  last: State;
}

const token = /\(\?<?[:!=]|\(\?<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|[*+?]\??|./gs;

/**
 * Tests a regular expression that picomatch made, in time proportional to its length times the text's. JavaScript's own
 * engine backtracks, and the linear ones lack the lookaheads that picomatch uses. A lookbehind never holds.
 */
export class LinearRegex {
  private readonly tokens: string[];
  private readonly whole: Part;
  private states = 0;

  constructor({ source }: RegExp) {
    // That is the only counted repeat that picomatch writes.
    this.tokens = source.replaceAll('\\.{1,2}', '\\.\\.?').match(token)!.reverse();
    this.whole = this.readChoices();
  }

  test(text: string): boolean {
    return startsOf(this.whole, text).size > 0;
  }

  /** Up to the end, or to a closing parenthesis, which it takes too. */
  private readChoices(): Part {
    const first = this.state();
    const last = this.state();
    let end = first;
    for (let next = this.tokens.pop(); next !== undefined && next !== ')'; next = this.tokens.pop()) {
      if (next === '|') {
        last.before.push(end);
        end = first;
      } else {
        const part = this.readRepeat(this.readAtom(next));
        part.first.before.push(end);
        end = part.last;
      }
    }
    last.before.push(end);
    return { first, last };
  }

  private readAtom(text: string): Part {
    const isLookaround = /^\(.*[!=]$/.test(text);
    if (text.startsWith('(') && !isLookaround) return this.readChoices();
    const state = isLookaround ? this.state(0, this.readLookaround(text)) : this.stateOf(text);
    return { first: state, last: state };
  }

  private readLookaround(opening: string): State['holdsAt'] {
    const inner = this.readChoices();
    if (opening.startsWith('(?<')) return () => false;
    let known: { text: string; starts: Set<number> } | undefined;
    return (text, position) => {
      if (known?.text !== text) known = { text, starts: startsOf(inner, text) };
      return known.starts.has(position) === (opening === '(?=');
    };
  }

  private readRepeat(part: Part): Part {
    const sign = this.tokens.at(-1)?.[0];
    if (sign !== '*' && sign !== '+' && sign !== '?') return part;
    this.tokens.pop();
    const first = this.state();
    const last = this.state();
    part.first.before.push(first);
    last.before.push(part.last);
    if (sign !== '?') part.first.before.push(part.last);
    if (sign !== '+') last.before.push(first);
    return { first, last };
  }

  private stateOf(text: string): State {
    if (text === '^') return this.state(0, (_, position) => position === 0);
    if (text === '$') return this.state(0, ({ length }, position) => position === length);
    const character = new RegExp(text);
    return this.state(1, (whole, position) => character.test(whole[position]!));
  }

  private state(width: 0 | 1 = 0, holdsAt?: State['holdsAt']): State {
    return { id: this.states++, before: [], width, holdsAt };
  }
}

/** The positions at which a match begins. No state is visited twice at one position. */
function startsOf({ first, last }: Part, text: string): Set<number> {
  const starts = new Set<number>();
  const visitedAt: number[] = [];
  let pending: State[] = [];
  for (let position = text.length; position >= 0; position--) {
    const earlier: State[] = [];
    pending.push(last);
    for (let state = pending.pop(); state; state = pending.pop()) {
      if (visitedAt[state.id] === position) continue;
      visitedAt[state.id] = position;
      if (position < state.width || state.holdsAt?.(text, position - state.width) === false) continue;
      if (state === first) starts.add(position);
      (state.width === 0 ? pending : earlier).push(...state.before);
    }
    pending = earlier;
  }
  return starts;
}
