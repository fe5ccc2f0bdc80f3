import type { OrgRole } from '#contract/org';
import { projectEventType } from '../model/events.js';
import { orgChart } from '../model/org-chart.js';
import { fieldsInWords } from '../model/words.js';

export const orgEvents = {
  OrgRoleAdded: projectEventType<OrgRole>({
    version: 2,
    words: ({ name, ...fields }) => `added the org role ${name}: ${fieldsInWords(fields)}`,
    evolve: (project, { data }) => orgChart.set(project, [...orgChart.of(project), data]),
  }),
  // It holds only the fields that changed.
  OrgRoleEdited: projectEventType<Partial<OrgRole> & { name: string }>({
    version: 2,
    words: ({ name, ...fields }) => `changed the org role ${name}: ${fieldsInWords(fields)}`,
    evolve(project, { data }) {
      const roles = orgChart.of(project).map((role) => (role.name === data.name ? { ...role, ...data } : role));
      orgChart.set(project, roles);
    },
  }),
  OrgRoleRemoved: projectEventType<{ name: string }>({
    version: 2,
    words: ({ name }) => `removed the org role ${name}`,
    evolve(project, { data }) {
      const others = orgChart.of(project).filter(({ name }) => name !== data.name);
      orgChart.set(project, others);
    },
  }),
};
