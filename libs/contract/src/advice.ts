const reviewByAdvice =
  "The project's setting reviewBy asks for another member, as it does by default once there are two. " +
  "To let members accept their own agents' work, an owner runs `dibs project set PREFIX reviewBy=session`.";

/** The next steps that differ by reader: a model has tools, where a person has commands. */
export const advice = {
  takeOther: { model: 'Call next_issue for other work.', person: 'Run `dibs next` for other work.' },
  takeOtherOrSetReviewBy: {
    model: `Call next_issue for other work. ${reviewByAdvice}`,
    person: `Run \`dibs next\` for other work. ${reviewByAdvice}`,
  },
  takeBlocker: {
    model: 'Call next_issue, which hands out blockers first.',
    person: 'Run `dibs next`, which hands out blockers first.',
  },
  takeOtherOrOverlap: {
    model: 'Call next_issue for other work, or claim_issue with allowOverlap true.',
    person: 'Run `dibs next` for other work, or add --allow-overlap.',
  },
  takeOtherOrForce: {
    model:
      'Call next_issue for other work, or tell the holder with send_message. Only a person can end that claim, with "force".',
    person: 'Run `dibs next` for other work. Only a person can end that claim, with `dibs release --force`.',
  },
  takeAgain: {
    model: 'Nobody holds it now: take it again with claim_issue and no claimToken, or call next_issue.',
    person: 'Nobody holds it now: take it again with `dibs claim`, or run `dibs next`.',
  },
  claimFirst: { model: 'Call claim_issue first.', person: 'Run `dibs claim` first.' },
  claimInstead: { model: 'Call claim_issue or next_issue.', person: 'Run `dibs claim` or `dibs next`.' },
  sendToken: {
    model: 'Call again with the claimToken from its grant.',
    person: 'Do this where it was claimed, or end that claim with `dibs release --force`.',
  },
  sendTokenOrComment: {
    model: 'Send its claimToken if that is you, or else use save_comment.',
    person: 'Leave a note for it with `dibs comment`.',
  },
  keepToken: { model: 'Go on with the claimToken that it was given.', person: 'Go on with it.' },
  useLatestToken: {
    model:
      'Use the one from its latest grant. If you have no newer one, stop editing, leave what you learned with ' +
      'save_comment, then call next_issue.',
    person: 'Stop editing, leave what you learned with `dibs comment`, then run `dibs next`.',
  },
  stopEditing: {
    model: 'Stop editing, leave what you learned with save_comment, then call next_issue.',
    person: 'Stop editing, leave what you learned with `dibs comment`, then run `dibs next`.',
  },
  seeClaims: {
    model: 'Stop editing, and call whoami to see what you hold.',
    person: 'Stop editing, and run `dibs status` to see what you hold.',
  },
  sendCommit: {
    model:
      'Commit your work, and call again with its hash as "commit", or with noChange true if nothing had to change.',
    person: 'Commit the work and try again. Add --no-change if nothing had to change, or --force to close it unmerged.',
  },
  commitOrUndo: {
    model: 'Commit that and call again without noChange, or undo it.',
    person: 'Commit that and try again without --no-change, or undo it.',
  },
  commentInstead: { model: 'Add to it with save_comment.', person: 'Add to it with `dibs comment`.' },
  leaveToPerson: {
    model: 'Call next_issue for other work, or add what you know with save_comment.',
    person: 'Answer it with `dibs answer`, as a person.',
  },
  findMemory: { model: 'get_issue shows the current ones.', person: 'See `dibs memory list`.' },
  replaceMemory: {
    model: 'Send the id of an outdated one as "replaces", or ask your user to remove some.',
    person: 'Remove some with `dibs memory remove`.',
  },
  commitRest: {
    model: 'Only a commit lands. Finish and commit what belongs to the work, remove the rest, and call again.',
    person: 'Only a commit lands. Finish and commit what belongs to the work, remove the rest, and try again.',
  },
  mendWork: { model: 'You still hold it, so call again after that.', person: 'Then try again.' },
  awaitLanding: {
    model: 'Call next_issue for other work.',
    person: 'Land it with `dibs land`, or add --force to close it unmerged.',
  },
  goToRepository: {
    model: 'Leave it to an agent there: release it if you hold it, and call next_issue for other work.',
    person: 'Do this in that repository, or move the issue with `dibs edit ID --repository NAME`.',
  },
  moveAfterRelease: {
    model: 'Send its claimToken if that is you, or else ask its holder with send_message.',
    person: 'End that claim first, with `dibs release --force`.',
  },
  findIssue: { model: 'Find it with list_issues.', person: 'Find it with `dibs list`.' },
  readAgain: {
    model: 'Read it with get_issue, then send your change again.',
    person: 'Look at it again, then repeat your change.',
  },
  reachAgent: {
    model: 'Reach its agent with send_message.',
    person: 'Leave a note for its agent with `dibs comment`.',
  },
  findSession: {
    model: 'Take a session from queue_status, or send to "all".',
    person: 'Name an issue or a member, or send to "all".',
  },
  lookBeforeRepeating: {
    model: 'Repeat it with the same Idempotency-Key, or look with get_issue or whoami first.',
    person: 'Look whether it took effect before you repeat it.',
  },
  sendKey: {
    model: 'Send "Authorization: Bearer KEY", with a key from `dibs key create`.',
    person: 'Run `dibs doctor` to see how to get a new one.',
  },
};

export type Advice = keyof typeof advice;
export type Reader = 'model' | 'person';
