import type { OrgSettings } from '#agent/home/org-settings';
import type { RoleBrief, Staffing } from '#contract/org';
import { type Agent, agentFor } from '../commands/presets.js';
import { readSecret } from './role-token.js';

/** The workers that this runner has. The server only ever chooses among their names. */
export class Staff {
  private readonly named: Map<string, Agent>;

  /** Without `org`, it works as if there were no chart. */
  constructor(
    private readonly usual: Agent | undefined,
    private readonly org: OrgSettings | undefined,
  ) {
    this.named = new Map([...(org?.workers ?? [])].map(([name, command]) => [name, agentFor(command, 'worker')]));
    // A file that is missing would otherwise hold the role's issues one by one.
    for (const [role, access] of org?.roles ?? []) if (access.forge !== 'user') readSecret(role, access);
  }

  get all(): Agent[] {
    return [...(this.usual ? [this.usual] : []), ...this.named.values()];
  }

  get staffing(): Staffing {
    return this.org ? { workers: [...this.named.keys()], hasDefault: this.usual !== undefined } : 'no-org';
  }

  /** Undefined where this runner lacks it. */
  workerFor(role: RoleBrief | null | undefined): Agent | undefined {
    return this.org && role?.worker ? this.named.get(role.worker) : this.usual;
  }
}
