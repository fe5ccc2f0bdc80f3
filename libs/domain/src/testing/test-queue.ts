import { parseArguments } from '#contract/arguments';
import { Refusal } from '#contract/refusal';
import { checkClaim, releaseIssue } from '../claims/claims.js';
import { heartbeat, meetDeadlines, recordCheckpoint } from '../claims/leases.js';
import { saveComment } from '../comments/comments.js';
import { approveLanding, confirmLanding, recordLanding, returnLanding } from '../delivery/landings.js';
import { endLanding, renewLanding, startLanding } from '../delivery/lease.js';
import { listLandings } from '../delivery/merge-queue.js';
import { claimByName } from '../dispatch/named-claim.js';
import { countsFor, offers } from '../dispatch/offers.js';
import { planOf } from '../dispatch/plan.js';
import { nextBatch, nextIssue } from '../dispatch/pull.js';
import { finishImport, importIssues, importLinks } from '../imports/imports.js';
import { detailOf } from '../issues/detail.js';
import { finishBatch } from '../issues/finish-batch.js';
import { addRelation, removeRelation } from '../issues/links.js';
import { saveIssue } from '../issues/save-issue.js';
import { savePlan } from '../issues/save-plan.js';
import { parkJob, recordGate, recordUsage, returnJob, startJob } from '../jobs/jobs.js';
import { steerJob, stopJob } from '../jobs/steering.js';
import { forgetMemory, remember } from '../memories/memories.js';
import { readMessages, sendMessage } from '../messages/messages.js';
import { atOnce } from '../model/steps.js';
import { addOrgRole, describeOrg, editOrgRole, removeOrgRole } from '../org/chart.js';
import { reportWorktrees } from '../overlap/worktrees.js';
import { inboxOf } from '../overview/inbox.js';
import { endPreview, showPreview } from '../previews/previews.js';
import { deserialize, serialize } from '../project/envelope.js';
import { Project } from '../project/project.js';
import { answerQuestion, askPerson } from '../questions/questions.js';
import { changeSettings } from '../settings/settings.js';
import { shipLanding } from '../shipping/shipments.js';

const decisions = {
  next_issue: nextIssue,
  next_batch: nextBatch,
  claim_issue: claimByName,
  heartbeat,
  checkpoint: recordCheckpoint,
  release_issue: releaseIssue,
  check_claim: (context, { identifier }) => checkClaim(context, identifier),
  save_issue: saveIssue,
  save_plan: savePlan,
  get_issue: (context, { identifier }) => detailOf(context, identifier),
  add_relation: addRelation,
  remove_relation: removeRelation,
  ask_person: askPerson,
  answer_question: answerQuestion,
  inbox: (context, { identifier, all }) => inboxOf(context, identifier, all),
  add_org_role: addOrgRole,
  edit_org_role: editOrgRole,
  remove_org_role: removeOrgRole,
  get_org: describeOrg,
  remember,
  forget_memory: forgetMemory,
  save_comment: saveComment,
  report_worktrees: reportWorktrees,
  send_message: sendMessage,
  read_messages: (context, { cursor }) => readMessages(context, cursor === undefined ? undefined : Number(cursor)),
  plan: (context, { agents }) => planOf(context.project, agents, context.caller),
  change_settings: changeSettings,
  import_issues: importIssues,
  import_links: importLinks,
  import_finish: finishImport,
  finish_batch: finishBatch,
  approve: approveLanding,
  list_landings: (context, { cursor }) => listLandings(context, Number(cursor ?? 0)),
  start_landing: startLanding,
  renew_landing: renewLanding,
  end_landing: endLanding,
  record_landing: recordLanding,
  return_landing: returnLanding,
  confirm_landing: confirmLanding,
  show_preview: showPreview,
  end_preview: endPreview,
  ship_landing: shipLanding,
  start_job: startJob,
  record_gate: recordGate,
  record_usage: recordUsage,
  park_job: parkJob,
  return_job: returnJob,
  stop_job: stopJob,
  steer_job: steerJob,
};

export const startOfTests = Date.parse('2027-01-01T00:00:00Z');
export const tokenOf = (grant) => `token-${grant.claimIn}`;

/** The project ACME with no store and no clock. Its log is what a store would hold. */
export class TestQueue {
  project = new Project('ACME');
  log = [];
  /** The first member, in person. */
  person;

  constructor(
    settings = {},
    readonly members = ['owner'],
  ) {
    this.project.advanceTo(startOfTests);
    this.person = this.caller(members[0], 'person', 'terminal');
    this.person.call('change_settings', settings);
  }

  /** An agent session. With no name, the session is only the key. */
  agent(name: string | undefined, member = this.members[0]) {
    return this.caller(member, 'agent', name);
  }

  /** `source` holds its `repository` and `rootCommit`. */
  caller(member, kind, name, source = {}) {
    const keyId = `key_${member}_${kind}`;
    const caller = {
      member,
      role: 'member',
      keyId,
      kind,
      session: name === undefined ? keyId : `${keyId}:${name}`,
      agent: {},
      ...source,
    };
    const roster = {
      workers: () => this.members,
      isWorker: (name) => this.members.includes(name),
      memberNamed: (sent) => this.members.find((one) => one === sent.toLowerCase()),
      keyOpens: (id) => id.startsWith('key_'),
    };
    const context = {
      project: this.project,
      caller,
      roster,
      tokens: { hash: (token) => `hash-of-${token}`, at: (position) => `token-${position}` },
    };
    const steps = (operation, args = {}) => decisions[operation](context, parseArguments(operation, args));
    const call = (operation, args = {}) => this.commit(() => atOnce(steps(operation, args)));
    return {
      ...caller,
      context,
      call,
      steps,
      decide: (operation, args) => atOnce(steps(operation, args)),
      /** The refusal's code, message and facts, or undefined if the call went through. */
      refusal(operation, args) {
        try {
          call(operation, args);
        } catch (error) {
          if (error instanceof Refusal) return error.toBody().error;
          throw error;
        }
      },
      /** Claims the named issue, and returns its token. */
      claim: (identifier, args = {}) => tokenOf(call('claim_issue', { identifier, ...args }).grant),
      pull: (args = {}) => call('next_issue', args).grant?.issue.summary.identifier,
      save: (identifier, fields) => call('save_issue', { identifier, ...fields }),
      offers: (filter = {}) =>
        [...offers(context, { kind: 'any', allLanes: false, ...filter })].map((node) => node.issue.identifier),
      counts: (allLanes = false) => countsFor(context, allLanes),
      why: (identifier) => call('get_issue', { identifier }).why,
    };
  }

  file(fields = {}) {
    return this.person.call('save_issue', { title: 'Some work', ...fields }).issue.summary.identifier;
  }

  issue(identifier) {
    return this.person.call('get_issue', { identifier }).issue.summary;
  }

  /** The data of the event at a position that an answer points to. */
  dataAt(position) {
    return this.log[position - 1].data;
  }

  timeIn(seconds) {
    return new Date(this.project.now + seconds * 1000).toISOString();
  }

  /** Lets time pass, with the timer firing at its end. */
  pass(seconds) {
    this.project.advanceTo(this.project.now + seconds * 1000);
    while (this.project.indexes.deadlines.nextAt <= this.project.now) this.commit(() => meetDeadlines(this.project));
  }

  /** The clock is set, and no time passes. */
  jump(seconds) {
    const { project } = this;
    this.commit(() => project.correctClock({ from: project.now, to: project.now + seconds * 1000 }));
  }

  commit(decide) {
    try {
      const answer = decide();
      for (const event of this.project.uncommitted) this.log.push(deserialize(serialize(event, { commandId: 'test' })));
      this.project.markCommitted();
      return answer;
    } finally {
      this.project.rollBackTo(this.log.length);
    }
  }
}
