import type { Arguments, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { leasedRepository, renewLanding } from '../delivery/lease.js';
import { landingOf } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { isInScope } from '../repositories/scope.js';
import { shipmentOf } from './events.js';

/** A lander's word that the commit is screened and on the forge. Nothing is opened or merged without it. */
export function shipLanding(context: DecisionContext, args: Arguments<'ship_landing'>): Result<'ship_landing'> {
  const { landingToken, identifier, ...data } = args;
  const { delivery } = context.project.settings;
  renewLanding(context, { landingToken });
  if (delivery !== 'pr')
    throw new Refusal('NOT_ELIGIBLE', `This project's delivery is ${delivery}, so it opens no pull requests.`);
  if (!data.head.startsWith(data.commit))
    throw new Refusal('INVALID', 'Send as "head" the whole hash of the "commit".', { argument: 'head' });

  const node = context.project.node(identifier);
  const repository = leasedRepository(context, landingToken);
  if (landingOf(node.issue)?.commit !== data.commit || !isInScope({ repository }, node.issue))
    return { outcome: 'moved-on' };
  if (!shipmentOf(node.issue))
    emit(context, node, { type: 'CommitShipped', data: { ...data, repository: node.issue.repository ?? repository } });
  return { outcome: 'shipped' };
}
