import { Module } from '@nestjs/common';
import { addOrgRole, describeOrg, editOrgRole, removeOrgRole } from '#domain/org/chart';
import { handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';

const bindings = [
  inProject('add_org_role', addOrgRole),
  inProject('edit_org_role', editOrgRole),
  inProject('remove_org_role', removeOrgRole),
  inProject('get_org', describeOrg),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class OrgModule {
  static readonly bindings = bindings;
}
