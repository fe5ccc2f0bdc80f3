import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import { capitalized } from '../parts/words.js';

/** By the key that follows `g`. */
export const pages = {
  i: 'inbox',
  a: 'agents',
  q: 'queue',
  b: 'board',
  g: 'graph',
  m: 'landing',
  l: 'activity',
  s: 'settings',
} as const;

interface Actions {
  go: (page: string) => void;
  create: () => void;
  help: () => void;
}

export function useShortcuts({ go, create, help }: Actions): void {
  const isAfterG = useRef(false);
  useEffect(() => {
    const single: Record<string, () => void> = {
      c: create,
      '?': help,
      '/': () => document.querySelector<HTMLElement>('input[type=search]')?.focus(),
      g: () => (isAfterG.current = true),
      j: () => focusIssue(1),
      k: () => focusIssue(-1),
    };
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest('input, textarea, select, dialog');
      if (isTyping || event.metaKey || event.ctrlKey || event.altKey) return;
      const page = isAfterG.current ? pages[event.key as keyof typeof pages] : undefined;
      isAfterG.current = false;
      const action = page ? () => go(page) : single[event.key];
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

function focusIssue(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('main a.issue-link')];
  links[Math.max(0, links.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}

export function ShortcutList(): ReactNode {
  const shortcuts = [
    ...Object.entries(pages).map(([key, page]) => [`g ${key}`, capitalized(page)]),
    ['c', 'New issue'],
    ['/', 'Search'],
    ['j k', 'Next and previous issue'],
    ['?', 'This list'],
  ];
  return (
    <dl className="facts">
      {shortcuts.map(([keys, meaning]) => (
        <Fragment key={keys}>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{meaning}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
