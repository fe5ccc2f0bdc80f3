/** The naive model's rules of the org chart. A role's paths are plain files and folders here. */
export class NaiveOrg {
  roles = [];

  constructor(private readonly workers: () => string[]) {}

  fold({ type, data }) {
    if (type === 'OrgRoleAdded') this.roles.push({ ...data });
    if (type === 'OrgRoleEdited') Object.assign(this.named(data.name), data);
    if (type === 'OrgRoleRemoved') this.roles = this.roles.filter(({ name }) => name !== data.name);
    for (const role of this.roles) this.levelOf(role);
  }

  named = (name) => this.roles.find((role) => role.name === name);

  /** Throws on a circle, and on a role that is missing above. */
  levelOf = (role) => (role.reportsTo === null ? 0 : 1 + this.levelOf(this.named(role.reportsTo)));

  roleOf(issue) {
    const covers = (path, touched) => touched === path || touched.startsWith(`${path}/`);
    const strength = (role) =>
      role.labels.some((label) => issue.labels.includes(label))
        ? 100
        : Math.max(
            0,
            ...role.paths
              .filter((path) => issue.touches.some((touched) => covers(path, touched)))
              .map((path) => path.split('/').length),
          );
    const [first] = this.roles
      .filter((role) => strength(role) > 0)
      .sort((a, b) => strength(b) - strength(a) || this.levelOf(b) - this.levelOf(a));
    return first;
  }

  lacksWorker(issue, staffing) {
    if (!staffing?.workers || issue.status === 'review') return false;
    const worker = this.roleOf(issue)?.worker;
    return worker ? !staffing.workers.includes(worker) : !staffing.hasDefault;
  }

  passesOver(issue, { member, staffing }, allLanes) {
    if (this.lacksWorker(issue, staffing)) return true;
    const role = this.roleOf(issue);
    if (!role || issue.status === 'review' || staffing === 'no-org' || allLanes || issue.assignee !== null)
      return false;
    const people = role.members.filter((one) => this.workers().includes(one));
    const isVacant = people.length === 0 && !role.worker;
    return !(isVacant || people.includes(member) || staffing?.workers.includes(role.worker));
  }
}
