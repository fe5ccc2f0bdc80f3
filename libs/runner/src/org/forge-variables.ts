import { type ForgeAccess, siteOf } from './role-token.js';

/** Other services have a "hub" or a "GL" in their names too, so those count only at the start. */
const forges = '(^|_)(GH|GITHUB|GITEA|FORGEJO|GLAB|GITLAB|BITBUCKET|GIT|DIBS_FORGE)|^(TEA|GL|HUB|FORGE|CI_JOB)';
const credentialName = new RegExp(`(${forges})_(\\w+_)?(TOKEN|PAT|PASSWORD|SECRET|KEY)(_|$)`, 'i');
const credentialShape = /\b(gh[pousr]_|github_pat_|glpat-)[\w-]{20,}/;
/** These lead to a login, or carry git settings, which the job gets from a file instead. */
const wayToLogin = /^(SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_(SSH|SSH_COMMAND|ALLOW_PROTOCOL|CONFIG\w*)|NETRC|GCM_\w+)$/;
/** Not a file's path or a setting such as "true", which other variables may hold for good reason. */
const secretValue = /^[^/~].{15}/s;

/** The values of the user's forge credentials among the variables. */
export function forgeSecretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    credentialName.test(name) && secretValue.test(value) ? value : [],
  );
}

/** Also leaves out a variable of any name that holds one of those `secrets`, or a token of a forge's own shape. */
export function withoutForgeLogins(env: NodeJS.ProcessEnv, secrets: string[]): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value = '']) =>
      !credentialName.test(name) &&
      !wayToLogin.test(name) &&
      !credentialShape.test(value) &&
      !secrets.some((secret) => value.includes(secret)),
  );
  return Object.fromEntries(kept);
}

/** What `gh` and `tea` read. */
export function tokenVariables(access: ForgeAccess, token: string): Record<string, string> {
  const site = siteOf(access);
  if (access.forge === 'gitea') return { GITEA_TOKEN: token, GITEA_INSTANCE_URL: site };
  const { host } = new URL(site);
  const isHosted = /^github\.com$|\.ghe\.com$/.test(host);
  return { GH_HOST: host, [isHosted ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN']: token };
}
