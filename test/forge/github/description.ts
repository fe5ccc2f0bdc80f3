/* eslint-disable @typescript-eslint/no-explicit-any */
// GitHub's own OpenAPI description, as the judge of what is sent to the stand-in and of what it answers.
import { readPackageJson, requirePackage } from './packages.js';

const description = readPackageJson('@octokit/openapi/generated/api.github.com.json');
const ajv = new (requirePackage('ajv').default)({
  strict: false,
  validateSchema: false,
  inlineRefs: false,
  logger: false,
  code: { optimize: false },
});
requirePackage('ajv-formats').default(ajv);

function resolve(node: any): any {
  if (!node?.$ref) return node;
  return resolve(
    node.$ref
      .split('/')
      .slice(1)
      .reduce((parent: any, key: string) => parent[key], description),
  );
}

const added = new Set<string>();

/** OpenAPI 3.0 has its own way to allow null, and its references are to a document too large to compile whole. */
function jsonSchema({ $ref, nullable, ...schema }: any): object {
  if ($ref) {
    const name = $ref.split('/').at(-1);
    if (!added.has(name) && added.add(name)) ajv.addSchema(jsonSchema(resolve({ $ref })), name);
    return { $ref: name };
  }
  for (const key of ['allOf', 'anyOf', 'oneOf']) schema[key] &&= schema[key].map(jsonSchema);
  for (const key of ['items', 'additionalProperties'])
    if (typeof schema[key] === 'object') schema[key] = jsonSchema(schema[key]);
  schema.properties &&= Object.fromEntries(
    Object.entries(schema.properties).map(([name, each]) => [name, jsonSchema(each)]),
  );
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema;
}

const validators = new Map<object, any>();

/** Fields that the schema does not name are faults too. The description allows them, but GitHub would not know them. */
function faultsOf(schema: object, value: unknown, what: string): string[] {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(jsonSchema(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) return [ajv.errorsText(validate.errors, { dataVar: what })];
  return unknownFields(schema, value, what).map((path) => `${path} is not in the description`);
}

function branchesOf(schema: any): any[] {
  const resolved = resolve(schema);
  return [
    resolved,
    ...[resolved.allOf, resolved.anyOf, resolved.oneOf].flatMap((each) => each ?? []).flatMap(branchesOf),
  ];
}

function unknownFields(schema: any, value: any, path: string): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const branches = branchesOf(schema);
  const inner = (schemas: any[]) => ({ anyOf: schemas.filter(Boolean) });
  if (Array.isArray(value))
    return value.flatMap((item) => unknownFields(inner(branches.map((each) => each.items)), item, `${path}[]`));
  return Object.entries(value).flatMap(([name, field]) => {
    const named = inner(branches.map((each) => each.properties?.[name]));
    return named.anyOf.length > 0 ? unknownFields(named, field, `${path}.${name}`) : [`${path}.${name}`];
  });
}

const fillers: Record<string, unknown> = {
  uri: 'https://github.example/',
  'date-time': '2020-01-01T00:00:00Z',
  email: 'a@example.com',
};

function fits(schema: object, value: any): boolean {
  const tags = branchesOf(schema).flatMap((each) => each.properties?.type?.enum ?? []);
  return (
    typeof value === 'object' &&
    (tags.length === 0 || tags.includes(value.type)) &&
    unknownFields(schema, value, '').length === 0
  );
}

/** Adds a dull value for each required field that `value` lacks. GitHub's objects have up to a hundred. */
function complete(schema: any, value: any): any {
  const resolved = resolve(schema);
  const { type, properties = {}, required = [] } = resolved;
  if (value === null || (value === undefined && resolved.nullable)) return null;
  if (resolved.allOf) return resolved.allOf.reduce((sofar: unknown, part: object) => complete(part, sofar), value);
  const choices = resolved.oneOf ?? resolved.anyOf;
  if (choices) return complete(choices.find((choice: object) => fits(choice, value)) ?? choices[0], value);
  if (type === 'array') return (value ?? []).map((item: unknown) => complete(resolved.items, item));
  if (type !== 'object')
    return (
      value ?? resolved.enum?.[0] ?? fillers[resolved.format] ?? { string: 'text', boolean: false }[type as string] ?? 1
    );
  const names = new Set<string>([...required, ...Object.keys(value ?? {}).filter((name) => value[name] !== undefined)]);
  return Object.fromEntries(
    [...names].map((name) => [name, properties[name] ? complete(properties[name], value?.[name]) : value?.[name]]),
  );
}

/** GitHub gives these on any route, and its description lists them for only some. */
const generalStatuses = [401, 403, 404, 410];

/** One route of the description, such as `GET /repos/{owner}/{repo}`. */
export class Operation {
  private readonly operation: any;

  constructor(readonly route: string) {
    const [method, path] = route.split(' ') as [string, string];
    this.operation = description.paths[path]?.[method.toLowerCase()];
    if (!this.operation) throw new Error(`${route} is not in the description`);
  }

  requestFaults(request: {
    parameters: Record<string, string>;
    query: Record<string, string>;
    body?: unknown;
  }): string[] {
    const described = (this.operation.parameters ?? []).map(resolve);
    const check = (place: string, values: Record<string, string>) =>
      Object.entries(values).flatMap(([name, text]) => {
        const schema = described.find((each: any) => each.in === place && each.name === name)?.schema;
        if (!schema) return [`${place}.${name} is not in the description`];
        return faultsOf(schema, resolve(schema).type === 'integer' ? Number(text) : text, `${place}.${name}`);
      });
    const body = resolve(this.operation.requestBody);
    const bodyFaults = body
      ? request.body === undefined && !body.required
        ? []
        : faultsOf(body.content['application/json'].schema, request.body, 'body')
      : request.body === undefined
        ? []
        : ['it takes no body'];
    return [...check('path', request.parameters), ...check('query', request.query), ...bodyFaults];
  }

  answerFaults(status: number, body: unknown): string[] {
    if (!this.operation.responses[status] && !generalStatuses.includes(status))
      return [`status ${status} is not in the description`];
    const schema = this.answerSchema(status);
    return schema ? faultsOf(schema, body, 'answer') : [];
  }

  completeAnswer(status: number, body: unknown): unknown {
    const schema = this.answerSchema(status);
    return schema ? complete(schema, body) : body;
  }

  private answerSchema(status: number): object | undefined {
    return resolve(this.operation.responses[status])?.content?.['application/json']?.schema;
  }
}
