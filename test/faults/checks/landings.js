import { groupBy } from './log.js';

/** A push is `{ passedIn, commits }`. In the end, what is in the base and what has landed are the same commits, once each. */
export function* wrongLandings({ events, pushes, lost }) {
  const byCommit = (wanted) => groupBy(events, ({ type, commit }) => (type === wanted ? commit : undefined));
  const [requested, tried, landed, returned] = [
    'LandingRequested',
    'LandingTried',
    'IssueLanded',
    'LandingReturned',
  ].map(byCommit);
  const pushed = new Set(pushes.flatMap(({ commits }) => commits));
  const lostRequests = new Set(lost.ofType('LandingRequested').map(({ commit }) => commit));

  for (const { passedIn, commits } of pushes) {
    if (!lost.marks.has(passedIn) && commits.some((commit) => !tried.has(commit)))
      yield `lost write: the base advanced on ${passedIn}, whose pass is not in the log`;
  }
  for (const commit of new Set([...pushed, ...requested.keys(), ...landed.keys()])) {
    const [landings, returns] = [landed, returned].map((outcomes) => outcomes.get(commit)?.length ?? 0);
    if (!requested.has(commit) && lostRequests.has(commit) && landings === 0) continue;
    if (landings + returns !== 1) yield `wrong landing: ${commit} has ${landings} landings and ${returns} returns`;
    else if (pushed.has(commit) !== (landings === 1))
      yield `wrong landing: ${commit} ${landings ? 'landed, and is not' : 'was returned, and is'} in the base`;
  }
}
