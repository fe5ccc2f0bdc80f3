import type { z } from 'zod';
import { administrationOperations } from './operations/administration.js';
import { auditOperations } from './operations/audit.js';
import { claimOperations } from './operations/claims.js';
import { dashLogOperations } from './operations/dash-log.js';
import { dashOperations } from './operations/dash.js';
import { deliveryOperations } from './operations/delivery.js';
import { forgeOperations } from './operations/forge.js';
import { importOperations } from './operations/imports.js';
import { issueOperations } from './operations/issues.js';
import { jobOperations } from './operations/jobs.js';
import { memoryOperations } from './operations/memories.js';
import { notificationOperations } from './operations/notifications.js';
import { orgOperations } from './operations/org.js';
import { peopleOperations } from './operations/people.js';
import { planOperations } from './operations/plans.js';
import { previewOperations } from './operations/previews.js';
import { questionOperations } from './operations/questions.js';
import { reviewOperations } from './operations/review.js';
import { shippingOperations } from './operations/shipping.js';

/** The one table. MCP tools, HTTP routes, the typed client and the reference all come from it. */
export const operations = {
  ...claimOperations,
  ...issueOperations,
  ...planOperations,
  ...questionOperations,
  ...memoryOperations,
  ...deliveryOperations,
  ...shippingOperations,
  ...reviewOperations,
  ...importOperations,
  ...administrationOperations,
  ...notificationOperations,
  ...forgeOperations,
  ...orgOperations,
  ...peopleOperations,
  ...jobOperations,
  ...previewOperations,
  ...auditOperations,
  ...dashOperations,
  ...dashLogOperations,
};

type Operations = typeof operations;
export type OperationName = keyof Operations;

/** What a caller sends. */
export type Input<Name extends OperationName> = z.input<Operations[Name]['input']>;
/** What a handler gets: checked, with defaults filled in. */
export type Arguments<Name extends OperationName> = z.output<Operations[Name]['input']>;
export type Result<Name extends OperationName> = NonNullable<Operations[Name]['result']> & { unreadMessages?: number };

export function isOperationName(name: string): name is OperationName {
  return Object.hasOwn(operations, name);
}
