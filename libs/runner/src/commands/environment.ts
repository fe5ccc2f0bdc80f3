import { environmentWithoutKeys } from '#workspace/repository/git';

const secretName = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL/i;
const shortestSecret = 8;

/** The user's environment, less anything that would let a command speak as the runner. */
export function commandEnvironment(runnerSecrets: string[], variables: Record<string, string>): NodeJS.ProcessEnv {
  const inherited = Object.entries(environmentWithoutKeys()).filter(
    ([, value = '']) => !runnerSecrets.some((secret) => value.includes(secret)),
  );
  return { ...Object.fromEntries(inherited), ...variables };
}

/** The values that output must not carry to the server. */
export function secretsInEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    secretName.test(name) && value.length >= shortestSecret ? [value] : [],
  );
}
