import type { OrgRole } from '#contract/org';
import { FeatureState, none } from './issue.js';

/** Oldest first. It is here, and not with its events, because the indexes read it. */
export const orgChart = new FeatureState<OrgRole[]>('orgChart', none);

export function roleNamed(chart: OrgRole[], name: string | null): OrgRole | undefined {
  return chart.find((role) => role.name === name);
}

/** The role, then each above it. Bounded, so that a damaged log with a circle can still be read and verified. */
export function chainFrom(chart: OrgRole[], start: OrgRole | undefined): OrgRole[] {
  const chain: OrgRole[] = [];
  for (let role = start; role && chain.length < chart.length; role = roleNamed(chart, role.reportsTo)) chain.push(role);
  return chain;
}
