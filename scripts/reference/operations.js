import { inputSchemaOf } from '#contract/input-schema';
import { accessInWords } from '#contract/operation';
import { operations } from '#contract/operations';
import { code, table } from './markdown.js';

export function typeOf(schema) {
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items)}`;
  if (schema.type === 'object') {
    const fields = Object.keys(schema.properties ?? {}).map((name) =>
      schema.required?.includes(name) ? name : `${name}?`,
    );
    return code(`{${fields.join(', ')}}`);
  }
  return schema.maximum === undefined ? schema.type : `${schema.type}, ${schema.minimum ?? 0} to ${schema.maximum}`;
}

function section([name, { description, access }]) {
  const { properties = {}, required = [] } = inputSchemaOf(name);
  const rows = Object.entries(properties).map(([argument, schema]) => {
    const otherwise = schema.default === undefined ? '' : code(JSON.stringify(schema.default));
    return [
      code(argument),
      typeOf(schema),
      required.includes(argument) ? 'required' : otherwise,
      schema.description ?? '',
    ];
  });
  const tables = rows.length === 0 ? [] : [table(['Argument', 'Type', 'Default', 'Notes'], rows)];
  return [`### ${name}`, `${description} _${accessInWords[access]}._`, ...tables];
}

const sections = (isTool) =>
  Object.entries(operations)
    .filter(([, { tool }]) => tool === isTool)
    .flatMap(section);

export const operationParts = {
  'MCP tools': [
    'Each tool is also `POST /api/v1/NAME`. [MCP and HTTP](api.md) has the headers and the results.',
    ...sections(true),
  ],
  'HTTP only': ['Each of these operations is `POST /api/v1/NAME`.', ...sections(false)],
};
