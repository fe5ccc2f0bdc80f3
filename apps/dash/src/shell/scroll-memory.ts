// A browser restores only the window's scroll on Back, and the Dash scrolls inside its pages.

interface Place {
  /** The scrolled element is the one of that class with that index. */
  className: string;
  index: number;
  top: number;
  left: number;
}

const placesByAddress = new Map<string, Map<string, Place>>();
const address = (): string => location.pathname + location.search;
const elementsOf = (className: string): Element[] => [...document.getElementsByClassName(className)];

export function rememberScrolling(): void {
  let places = new Map<string, Place>();
  const enter = (known = new Map<string, Place>()): void => void placesByAddress.set(address(), (places = known));
  enter();
  addEventListener('scroll', ({ target }) => target instanceof Element && remember(places, target), { capture: true });
  addEventListener('popstate', () => (enter(placesByAddress.get(address())), restore([...places.values()])));
  // The router's own events. A page that is opened anew starts at its top, and one whose filter changes stays put.
  addEventListener('pushState', () => enter());
  addEventListener('replaceState', () => enter(places));
}

function remember(places: Map<string, Place>, element: Element): void {
  const className = element.classList[0];
  if (className === undefined || element.closest('dialog')) return;
  const index = elementsOf(className).indexOf(element);
  places.set(`${className} ${index}`, { className, index, top: element.scrollTop, left: element.scrollLeft });
}

/** The content comes later, so this goes on until each place is reached, or the person does something else. */
function restore(places: Place[]): void {
  const reached = new WeakSet<Element>();
  const observer = new MutationObserver(() => {
    for (const { className, index, top, left } of places) {
      const element = elementsOf(className)[index];
      if (!element || reached.has(element)) continue;
      element.scrollTo(left, top);
      if (Math.abs(element.scrollTop - top) + Math.abs(element.scrollLeft - left) < 2) reached.add(element);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true });
  const ended = new AbortController();
  const end = (): void => (observer.disconnect(), ended.abort());
  for (const type of ['wheel', 'pointerdown', 'keydown', 'popstate', 'pushState'])
    addEventListener(type, end, { signal: ended.signal });
}
