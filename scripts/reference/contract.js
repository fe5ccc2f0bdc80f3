import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { inputSchemaOf } from '#contract/input-schema';
import { httpStatusOfCode } from '#contract/refusal';
import { defaultSettings } from '#contract/settings';
import { code, table } from './markdown.js';
import { typeOf } from './operations.js';

const sources = new URL('../../libs/contract/src/', import.meta.url);
const sourceOf = (module) => readFileSync(new URL(`${module}.ts`, sources), 'utf8');

/** The doc comment of each member of an interface or a constant object, by the member's name. */
function commentsOf(module, name) {
  const { statements } = ts.createSourceFile(module, sourceOf(module), ts.ScriptTarget.Latest, true);
  const declaration = statements
    .flatMap((statement) => statement.declarationList?.declarations ?? statement)
    .find((one) => one.name?.text === name);
  const members = declaration.members ?? declaration.initializer.expression.properties;
  const commentOf = (member) => ts.getJSDocCommentsAndTags(member)[0]?.comment.replaceAll('\n', ' ') ?? '';
  return Object.fromEntries(members.map((member) => [member.name.text, commentOf(member)]));
}

function settings() {
  const { properties } = inputSchemaOf('change_settings');
  const rows = Object.entries(commentsOf('settings', 'Settings')).map(([name, meaning]) => {
    const values = [defaultSettings[name] ?? 'off'].flat().filter((value) => value !== '');
    return [code(name), values.map(code).join(', ') || 'none', typeOf(properties[name]), meaning];
  });
  return table(['Setting', 'Default', 'Type', 'Meaning'], rows);
}

function errorCodes() {
  const meanings = Object.entries(commentsOf('refusal', 'httpStatusOfCode'));
  const rows = meanings.map(([name, meaning]) => [code(name), httpStatusOfCode[name], meaning]);
  return table(['Code', 'HTTP', 'Meaning'], rows);
}

/** One table for `limits`, and one for each constant with a name such as `jobLimits`. */
async function limitTables() {
  const files = readdirSync(sources, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const tables = [];
  for (const module of files.map((file) => file.replace(/\.ts$/, '')).sort()) {
    for (const [, name, topic] of sourceOf(module).matchAll(/^export const (limits|(\w+)Limits) =/gm)) {
      const values = (await import(`#contract/${module}`))[name];
      const rows = Object.entries(commentsOf(module, name)).map(([limit, notes]) => [
        code(limit),
        values[limit].toLocaleString('en'),
        notes,
      ]);
      tables.push(`### Limits: ${topic ?? 'general'}`, table(['Limit', 'Value', 'Notes'], rows));
    }
  }
  return tables;
}

export const contractParts = {
  'Project settings': ['`dibs project set PREFIX name=value` changes a setting.', settings()],
  'Error codes': ['A refusal has one of these codes, and a message that says what to do next.', errorCodes()],
  Limits: ['The name of a limit ends in its unit, unless it is a count.', ...(await limitTables())],
};
