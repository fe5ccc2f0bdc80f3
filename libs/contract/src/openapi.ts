import { headers } from './headers.js';
import { inputSchemaOf } from './input-schema.js';
import { accessInWords } from './operation.js';
import { type OperationName, operations } from './operations.js';
import { version } from './version.js';

const json = (schema: object): object => ({ 'application/json': { schema } });
const header = (name: string, description: string): object => ({
  name,
  in: 'header',
  description,
  schema: { type: 'string', maxLength: 255 },
});

const components = {
  securitySchemes: { key: { type: 'http', scheme: 'bearer', description: 'A key from `dibs key create`.' } },
  parameters: {
    project: header(headers.project, "The project's prefix. Only a person key needs it."),
    repository: header(headers.repository, "Names the caller's repository. Without it, the caller sees all."),
    session: header(headers.session, 'Names the agent session. Without it, the session is the key.'),
    idempotencyKey: header(headers.idempotencyKey, 'A write that is repeated with it within an hour is applied once.'),
  },
  responses: {
    refusal: {
      description: 'A refusal. Its message names the cause and the next step.',
      content: json({
        type: 'object',
        required: ['error'],
        properties: {
          error: {
            type: 'object',
            required: ['code', 'message'],
            properties: { code: { type: 'string', examples: ['CLAIM_LOST'] }, message: { type: 'string' } },
          },
        },
      }),
    },
  },
};

/** The HTTP API as an OpenAPI 3.1 document. */
export function openApiDocument(): object {
  const names = Object.keys(operations) as OperationName[];
  return {
    openapi: '3.1.0',
    info: { title: 'Dibs', version, description: 'A self-hosted work queue for AI coding agents.' },
    security: [{ key: [] }],
    paths: Object.fromEntries(names.map((name) => [`/api/v1/${name}`, { post: describe(name) }])),
    components,
  };
}

function describe(name: OperationName): object {
  const { description, access, project, tool, writes } = operations[name];
  const hasKey = access !== 'anyone';
  const parameters = hasKey
    ? [...(project === 'none' ? [] : ['project', 'repository']), 'session', writes && 'idempotencyKey']
    : [];
  return {
    operationId: name,
    description: `${description} ${accessInWords[access]}.`,
    tags: [tool ? 'Also MCP tools' : 'HTTP only'],
    ...(!hasKey && { security: [] }),
    parameters: parameters.filter(Boolean).map((parameter) => ({ $ref: `#/components/parameters/${parameter}` })),
    requestBody: { content: json(inputSchemaOf(name)) },
    responses: {
      200: { description: 'The result.', content: json({ type: 'object' }) },
      default: { $ref: '#/components/responses/refusal' },
    },
  };
}
