const placesNamed = 3;

/** The rows that are not imported, and the lines that say why. */
export class SkippedRows {
  count = 0;
  private readonly single: string[] = [];
  private readonly byCause = new Map<string, string[]>();

  add(where: string, cause: string): void {
    this.count++;
    this.single.push(`${where}: ${cause}.`);
  }

  /** For a cause that may fit most of a backlog: its rows share one line, which comes first. */
  addAlike(where: string, cause: string): void {
    this.count++;
    if (!this.byCause.get(cause)?.push(where)) this.byCause.set(cause, [where]);
  }

  lines(): string[] {
    const shared = Array.from(this.byCause, ([cause, places]) => {
      const more = places.length > placesNamed ? ` and ${places.length - placesNamed} more` : '';
      return `${places.slice(0, placesNamed).join(', ')}${more}: ${cause}.`;
    });
    return [...shared, ...this.single];
  }
}
