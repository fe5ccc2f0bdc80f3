/** Starts the note of an issue that its source keeps back. A later import frees the issue once the source does. */
export const parkedOnImport = 'Parked on import, because';
