import { fill, mostlyBlocked } from './backlog.js';
import { comparePulls } from './pull-times.js';

export const title = 'A pull over HTTP, by the size of the backlog';

/** Of ten issues, three are in another lane, three touch a file in flight, and three lie in a folder in flight. */
function mostlyOutOfReach(n) {
  const own = `src/module-${n % 97}/part-${n}.ts`;
  if (n % 10 === 0) return { touches: [own], priority: 'low' };
  const priority = n % 4 === 0 ? 'urgent' : 'high';
  if (n % 10 <= 3) return { touches: [own], priority, assignee: 'other' };
  return { touches: n % 10 <= 6 ? [own, 'src/routes.ts'] : [`core/part-${n}.ts`], priority };
}

/** Fifty issues share `count` comments, and a tenth as many answered questions. There is a memory for 20 comments. */
async function talkedAbout({ owner, agent, file }, count) {
  const talk = async (n) => {
    const [identifier, asker] = [await file({ touches: [`src/part-${n}.ts`] }), agent(`asker-${n}`)];
    for (let done = 0; done < count / 50; done++) {
      await owner.call('save_comment', { identifier, body: 'Mind the tax.' });
      if (done % 20 === 0) await owner.call('remember', { text: 'Money is cents.', paths: n % 2 ? ['src'] : [] });
      if (done % 10 > 0) continue;
      await asker.call('claim_issue', { identifier });
      await asker.call('ask_person', { identifier, question: 'Which way?' });
      await owner.call('answer_question', { identifier, answer: 'Left.' });
    }
  };
  await Promise.all(Array.from({ length: 50 }, (_, n) => talk(n)));
  // Lets the SQL views catch up, so that they do not run beside what is measured.
  await owner.call('list_issues', { limit: 1 });
}

export async function run(report) {
  await comparePulls(report, 'Most urgent ones blocked', 100_000, 1.5, (project, count) =>
    fill(project, count, mostlyBlocked),
  );
  await comparePulls(report, '90% in other lanes or overlapping', 100_000, 2, async (project, count) => {
    await project.owner.call('add_member', { name: 'other' });
    await fill(project, count, mostlyOutOfReach);
    await project
      .agent('busy')
      .call('claim_issue', { identifier: await project.file({ touches: ['src/routes.ts', 'core'] }) });
  });
  await comparePulls(report, 'Comments, questions and memories', 10_000, 1.5, talkedAbout, 'comments');
}
