import { parseArguments } from '#contract/arguments';
import { breachInProject } from '#domain/audit/invariants';
import { finishImport, importIssues, importLinks } from '#domain/imports/imports';
import { connectForge } from '#domain/forge/connections';
import { connections } from '#domain/forge/events';
import { forgeIssueOf } from '#domain/mirror/events';
import { forgeCaller } from '#domain/model/forge-actor';
import { summaryOf } from '#domain/project/describe';
import { textIn } from '#domain/project/catalogue';
import { Project } from '#domain/project/project';
import { askPerson } from '#domain/questions/questions';
import { CallSecrets } from '#engine/hashing';
import { decisions, log, Site } from '#engine/testing/site';
import { MemoryForge } from '#forge/testing/memory-forge';
import { TextEvents } from '../../results/text-events.js';
import { mirrorIssues } from '../mirror-issues.js';

const operations = {
  ...decisions,
  ask_person: askPerson,
  import_issues: importIssues,
  import_links: importLinks,
  import_finish: finishImport,
};

/** A real engine on a store in memory, and a forge in memory on which `ana` may write and `eve` may not. */
export class BothSides {
  readonly site = new Site();
  readonly world;
  readonly ana;
  readonly eve;
  /** The person whose credential Dibs has. */
  readonly self;
  readonly faults = new Map<string, string>();
  cursor;
  gateway;
  /** Runs before and after each call of the forge, decision and saving of the cursor in a round. */
  atEachStep = async () => {};

  constructor(forgeOptions = {}) {
    this.world = new MemoryForge({ now: () => this.site.now, ...forgeOptions });
    this.world.grantWrite('ana');
    this.ana = this.world.as('ana');
    this.eve = this.world.as('eve');
    this.self = this.world.as('dibs');
  }

  static async connected(options = {}, forgeOptions = {}) {
    const sides = new BothSides(forgeOptions);
    await sides.restart();
    await sides.connect(options);
    return sides;
  }

  get project(): Project {
    return this.gateway.loop.state;
  }

  async restart() {
    this.gateway = await this.site.gateway();
  }

  connect(options, hasMoved = false) {
    const { fullName: slug, url: webUrl } = this.world.repository;
    const wanted = { kind: 'github', url: null, slug, webUrl, account: 'dibs', repository: null, ...options };
    return this.as('person', (context) => connectForge(context, wanted, hasMoved));
  }

  as(kind, decide, caller = { member: 'owner', role: 'owner', keyId: kind, kind, session: `${kind}:one`, agent: {} }) {
    const { loop, engine } = this.gateway;
    const context = { project: loop.state, caller, roster: engine.directory.state, tokens: new CallSecrets('s', '') };
    return loop.submit({ decide: () => decide(context) });
  }

  call(operation, args = {}, kind = 'person') {
    return this.as(kind, (context) => operations[operation](context, parseArguments(operation, args)));
  }

  async save(identifier, fields) {
    return (await this.call('save_issue', { identifier, ...fields })).issue.summary.identifier;
  }

  /** Runs one round, and resolves to what it did. */
  async sync(run = mirrorIssues) {
    const step =
      (act) =>
      async (...args) => {
        await this.atEachStep();
        const answer = await act(...args);
        await this.atEachStep();
        return answer;
      };
    const did = {};
    const texts = new TextEvents(this.site.store, log);
    await run({
      connection: connections.of(this.project)[0],
      forge: Object.fromEntries(Object.entries(this.self).map(([name, method]) => [name, step(method)])),
      project: this.project,
      signal: new AbortController().signal,
      store: this.site.store,
      log,
      decide: step((decide) => this.as('person', decide, forgeCaller)),
      eventAt: (position) => texts.at(position),
      cursor: () => structuredClone(this.cursor),
      saveCursor: step((cursor) => (this.cursor = JSON.parse(JSON.stringify(cursor)))),
      giveWay: step(() => {}),
      fault: (item, problem) => this.faults.set(item, problem),
      clearFault: (item) => this.faults.delete(item),
      did: (what, count = 1) => count > 0 && (did[what] = (did[what] ?? 0) + count),
    });
    return did;
  }

  /** Every issue, with its texts. */
  issues() {
    const events = this.site.events();
    const textAt = (position, field?) => textIn(events[position - 1], field);
    return Array.from({ length: this.project.issueCount }, (_, index) => {
      const node = this.project.node(`ACME-${index + 1}`);
      const { issue } = node;
      return {
        ...summaryOf(this.project, node),
        number: forgeIssueOf(issue)?.number,
        body: issue.body ? textAt(issue.body.position, 'body') : '',
        comments: issue.comments.flat().map((position) => textAt(position)),
      };
    });
  }

  issue(identifier) {
    return this.issues().find((issue) => issue.identifier === identifier);
  }

  commentsOn(number) {
    return this.world.allComments().filter(({ issue }) => issue === number);
  }

  /** The rules that `dibs audit verify` would find broken. */
  breaches() {
    const replayed = new Project('ACME');
    return this.site.events().flatMap((event) => {
      const breach = breachInProject(replayed, event);
      replayed.replay(event);
      return breach ?? [];
    });
  }
}
