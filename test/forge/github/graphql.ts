import type { Forge } from '#forge/port';
import { readPackageJson, requirePackage } from './packages.js';

const { buildClientSchema, graphql } = requirePackage('graphql');
const schema = buildClientSchema(readPackageJson('@octokit/graphql-schema/schema.json'), { assumeValid: true });

/** Runs a request against GitHub's own GraphQL schema, which refuses an unknown field and a wrong type on either side. */
export function runGraphql(
  forge: Forge,
  request: { query: string; variables?: object },
): Promise<{ errors?: Error[] }> {
  const rootValue = {
    viewer: async () => ({ login: await forge.whoAmI() }),
    async markPullRequestReadyForReview({ input }: { input: { pullRequestId: string } }) {
      await forge.markReady(Number(input.pullRequestId.replace('PR_', '')));
      return {};
    },
  };
  return graphql({ schema, rootValue, source: request.query, variableValues: request.variables });
}
