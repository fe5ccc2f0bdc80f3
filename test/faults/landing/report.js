function tally(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const commonestFirst = [...counts].sort(([, a], [, b]) => b - a);
  return commonestFirst.map(([word, count]) => `${count} ${word}`).join(', ') || 'none';
}

/** `results` has `{ name, scenario, violations }` for each layout. */
export function report(results, { seed, killsEach, seconds }) {
  const all = (read) => results.flatMap(({ scenario }) => read(scenario));
  const sum = (read) => all(read).reduce((total, count) => total + count, 0);
  const kills = all(({ kills }) => kills);
  const journal = all(({ world }) => world.journal());
  const violations = results.flatMap((result) => result.violations);
  const lines = [
    `${kills.length} kills in ${sum(({ commands }) => commands)} commands on ${results.length} layouts in ${Math.round(seconds)} s, seed ${seed}`,
    `  killed: ${tally(kills.map(({ isGroup }) => (isGroup ? 'with the process group' : 'alone')))}`,
    `  where: ${tally(kills.map(({ where }) => where))}`,
    `  issues: ${tally(all(({ issues }) => issues.map(({ state }) => state)))}`,
    `  troubled connections: ${tally(journal.filter(({ act }) => act === 'trouble').map(({ path }) => path))}`,
    `  ${sum(({ teammate }) => teammate.pushes.length)} pushes by teammates, ${sum(({ locksRemoved }) => locksRemoved)} of git's locks removed by the user`,
    `${violations.length} violations`,
  ];
  if (violations.length > 0) lines.push(`  kinds: ${tally(violations.map((line) => line.split(':')[0]))}`);
  for (const { name, violations } of results.filter((result) => result.violations.length > 0)) {
    lines.push(`  --only landing --seed ${seed} --layout ${name} --kills ${killsEach}`);
    lines.push(...violations.map((line) => `    ${line}`));
  }
  return lines.join('\n');
}
