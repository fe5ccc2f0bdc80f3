/** The result of any write may have warnings, such as that of a pasted secret, which its type does not name. */
export function warningsIn(result: object): string[] {
  return (result as { warnings?: string[] }).warnings ?? [];
}
