import type { ForgeConnection, ForgeStatus } from '#contract/operations/forge';
import { oneLine } from '../terminal/quote.js';

export function optionsInWords({ issues, label, publish }: ForgeConnection): string {
  if (!issues) return 'It is for pull requests only.';
  const incoming =
    label === null ? 'All its issues come in' : `Its issues with the label ${JSON.stringify(label)} come in`;
  return `${incoming}, and those filed in Dibs ${publish ? 'are published' : 'stay here'}.`;
}

export function deedsInWords(did: Record<string, number>): string {
  const deeds = Object.entries(did).map(([what, count]) => `${what}: ${count}`);
  return deeds.join(', ') || 'nothing to do';
}

export function lastChangeInWords({ lastChange }: ForgeStatus): string[] {
  return lastChange ? [`Last change at ${lastChange.at} (${deedsInWords(lastChange.did)}).`] : [];
}

export function troubleInWords({ problem, failingSince, faults }: ForgeStatus): string[] {
  return [
    ...(problem === null ? [] : [`${failingSince === null ? '' : `Since ${failingSince}: `}${oneLine(problem)}`]),
    ...faults.map(({ item, problem }) => oneLine(`${item}: ${problem}`)),
  ];
}
