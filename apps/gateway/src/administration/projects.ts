import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { createProject } from '#domain/directory/administration';
import { changeSettings } from '#domain/settings/settings';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class CreateProject extends Call<'create_project'> {}
export class ListProjects extends Call<'list_projects'> {}
export class GetSettings extends Call<'get_settings'> {}
export class ChangeSettings extends Call<'change_settings'> {}

@CommandHandler(CreateProject)
class CreateProjectHandler extends Handler {
  execute(call: CreateProject): Promise<Result<'create_project'>> {
    return this.decisions.inDirectory(call, (context) => createProject(context, call.args));
  }
}

@QueryHandler(ListProjects)
class ListProjectsHandler extends Handler {
  execute(call: ListProjects): Promise<Result<'list_projects'>> {
    return this.decisions.inDirectory(call, ({ directory }) => ({ projects: [...directory.projects.values()] }));
  }
}

@QueryHandler(GetSettings)
class GetSettingsHandler extends Handler {
  execute(call: GetSettings): Promise<Result<'get_settings'>> {
    return this.decisions.inProject(call, ({ project }) => ({ settings: project.settings }));
  }
}

@CommandHandler(ChangeSettings)
class ChangeSettingsHandler extends Handler {
  execute(call: ChangeSettings): Promise<Result<'change_settings'>> {
    return this.decisions.inProject(call, (context) => changeSettings(context, call.args));
  }
}

export const projects = {
  calls: {
    create_project: CreateProject,
    list_projects: ListProjects,
    get_settings: GetSettings,
    change_settings: ChangeSettings,
  },
  providers: [CreateProjectHandler, ListProjectsHandler, GetSettingsHandler, ChangeSettingsHandler],
} satisfies Capability;
