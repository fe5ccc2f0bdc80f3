import { z } from 'zod';
import { orgLimits, orgNamePattern, type Staffing } from '#contract/org';
import { Refusal } from '#contract/refusal';

const schema = z.union([
  z.literal('no-org'),
  z.object({ workers: z.array(z.string().regex(orgNamePattern)).max(orgLimits.roles), hasDefault: z.boolean() }),
]);

/** A header that is passed over would give a runner work that it has no worker for, so a bad one is refused. */
export function staffingIn(header: string | string[] | undefined): Staffing | undefined {
  if (header === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(String(header)));
  } catch {
    const forms = `"no-org", or {"workers":["NAME"],"hasDefault":true} with up to ${orgLimits.roles} names`;
    throw new Refusal('INVALID', `The Dibs-Staffing header cannot be read. Send ${forms}.`);
  }
}
