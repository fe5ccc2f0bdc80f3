export function subjectOf({ identifier, title }: { identifier: string; title: string }): string {
  return `${identifier}: ${[...title.replace(/[\p{Cc}\s]+/gu, ' ').trim()].slice(0, 120).join('')}`;
}
