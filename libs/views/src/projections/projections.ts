import { activity } from './activity.js';
import { issues } from './issues.js';
import { logEntries } from './log-entries.js';
import { sources } from './sources.js';
import { spending } from './spending.js';
import { usage } from './usage.js';

/** The names are stored with the positions. One that the database does not know yet starts at 0, and fills itself. */
export const projections = { issues, sources, usage, spending, activity, log: logEntries };

export type ProjectionName = keyof typeof projections;

/** Sorted, which is the order in which every gateway locks their positions. */
export const projectionNames = (Object.keys(projections) as ProjectionName[]).sort();
