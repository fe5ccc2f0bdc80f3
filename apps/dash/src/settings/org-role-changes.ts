import type { OrgRole } from '#contract/org';

type Name = Exclude<keyof OrgRole, 'name'>;
type Typed = { [Field in Name]: NonNullable<OrgRole[Field]> };

/** The form lists people in its own order, and no list's order means anything. */
const comparable = (value: string | string[] | null | undefined): string =>
  Array.isArray(value) ? value.toSorted().join('\n') : (value ?? '');

/** Only what the form changed, so that another owner's change to another field stands. */
export function changesTo(earlier: OrgRole | undefined, typed: Typed): { changed: Partial<Typed>; clear: Name[] } {
  const names = (Object.keys(typed) as Name[]).filter(
    (name) => comparable(typed[name]) !== comparable(earlier?.[name]),
  );
  const clear = names.filter((name) => typed[name].length === 0);
  const changed = names.filter((name) => !clear.includes(name)).map((name) => [name, typed[name]] as const);
  return { changed: Object.fromEntries(changed), clear };
}
