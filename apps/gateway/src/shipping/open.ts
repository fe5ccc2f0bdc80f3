import { textIn } from '#domain/project/catalogue';
import { type Account, describes, pullRequestBody, pullRequestTitle } from '#domain/shipping/description';
import { recordOpened } from '#domain/shipping/following';
import type { AccountRef, Errand } from '#domain/shipping/looks';
import { ForgeFault, type ForgePull, isFault } from '#forge/port';
import type { Round } from '../forge/step.js';
import { dashLink } from '../notifications/composer.js';

/** The issue's pull request, opened or brought up to date if a commit was shipped for it. Undefined if it has none. */
export async function presentPull(round: Round, errand: Errand): Promise<ForgePull | 'deleted' | undefined> {
  const { forge, connection } = round;
  const { pullRequest, shipped } = errand;
  let pull: ForgePull;
  if (pullRequest?.state === 'open') {
    try {
      pull = await forge.pull(pullRequest.number);
    } catch (error) {
      if (isFault(error, 'gone')) return 'deleted';
      throw error;
    }
  } else if (shipped) {
    pull = await findOrOpen(round, shipped);
    const opened = { connection: connection.id, number: pull.number, url: pull.url };
    await round.decide((context) => recordOpened(context, errand, opened));
  } else return undefined;

  if (shipped && pull.state === 'open' && !describes(pull.body, shipped.account)) {
    await forge.editPull(pull.number, { body: pullRequestBody(await readAccount(round, shipped.account), pull.body) });
    round.did('pull requests updated');
  }
  return pull;
}

/** It looks first, since a person may have opened one, or a gateway that died before it could say so. */
async function findOrOpen(round: Round, shipped: NonNullable<Errand['shipped']>): Promise<ForgePull> {
  const { branch: headBranch, base: baseBranch } = shipped;
  const found = await round.forge.findPull(headBranch);
  // Anyone can open one from the issue's branch, and could then write into it what its merge would close.
  if (
    found?.state === 'open' &&
    found.author !== round.connection.account &&
    !(await round.forge.canWrite(found.author))
  )
    throw new ForgeFault(
      'invalid',
      `Someone without write access has opened ${found.url} from its branch. It must be closed.`,
    );
  if (found && (found.state === 'open' || describes(found.body, shipped.account))) return found;
  const account = await readAccount(round, shipped.account);
  const texts = { title: pullRequestTitle(account), body: pullRequestBody(account) };
  const opened = await round.forge.openPull({ headBranch, baseBranch, ...texts });
  round.did('pull requests opened');
  return opened;
}

async function readAccount(round: Round, ref: AccountRef): Promise<Account> {
  const { bodyIn, noteIn, handoffIn, forgeIssue, ...facts } = ref;
  const text = async (position: number | null, field: string): Promise<string> =>
    (position !== null && textIn(await round.eventAt(position), field)) || '';
  const isHere = forgeIssue?.repo.toLowerCase() === round.connection.slug.toLowerCase();
  const { prefix, settings } = round.project;
  return {
    ...facts,
    body: await text(bodyIn, 'body'),
    outcome: `${await text(noteIn, 'note')}\n\n${await text(handoffIn, 'handoff')}`,
    closes: forgeIssue && `${isHere ? '' : forgeIssue.repo}#${forgeIssue.number}`,
    // The gateway's own address is seldom one that the forge's readers can reach.
    url: settings.dashUrl && dashLink(settings.dashUrl, prefix, `issues/${facts.identifier}`),
  };
}
