// What programs rely on, as one fact a line. It prints how the build differs from the record, or with --record adds to it.
import 'reflect-metadata';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { RequestMethod } from '@nestjs/common';
import { Command } from 'commander';
import { headers } from '#contract/headers';
import { inputSchemaOf } from '#contract/input-schema';
import { promptList } from '#contract/mcp/surface';
import { operations } from '#contract/operations';
import { httpStatusOfCode } from '#contract/refusal';
import { GatewayModule } from '#gateway/gateway.module';
import { definitions } from '../../dist/apps/cli/src/program.js';
import { outputFacts } from './output-facts.js';
import { resultFacts } from './result-facts.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));

function* argumentFacts(name, schema) {
  yield `argument ${name} is ${schema.type}`;
  for (const choice of schema.enum ?? []) yield `argument ${name} takes ${choice}`;
  for (const trait of ['default', 'minimum', 'maximum'])
    if (schema[trait] !== undefined) yield `argument ${name} has ${trait} ${JSON.stringify(schema[trait])}`;
  if (schema.items) yield* argumentFacts(`${name}[]`, schema.items);
  if (schema.type !== 'object') return;
  yield `argument ${name} requires ${schema.required?.toSorted().join(', ') || 'nothing'}`;
  for (const [field, inner] of Object.entries(schema.properties ?? {})) yield* argumentFacts(`${name}.${field}`, inner);
}

function* operationFacts() {
  for (const [name, { tool, access }] of Object.entries(operations)) {
    yield `route POST /api/v1/${name} is open to ${access}`;
    if (tool) yield `tool ${name}`;
    yield* argumentFacts(name, inputSchemaOf(name));
  }
  yield* resultFacts(checkout);
  for (const { name } of promptList.prompts) yield `prompt ${name}`;
  for (const name of Object.values(headers)) yield `header ${name}`;
  for (const [code, status] of Object.entries(httpStatusOfCode)) yield `error ${code} is HTTP ${status}`;
}

function* routeFacts() {
  const features = Reflect.getMetadata('imports', GatewayModule).filter((module) => typeof module === 'function');
  for (const controller of [GatewayModule, ...features].flatMap(
    (one) => Reflect.getMetadata('controllers', one) ?? [],
  )) {
    for (const { value: handler } of Object.values(Object.getOwnPropertyDescriptors(controller.prototype))) {
      const method = typeof handler === 'function' ? Reflect.getMetadata('method', handler) : undefined;
      for (const path of method === undefined ? [] : [Reflect.getMetadata('path', handler)].flat()) {
        const steps = `${Reflect.getMetadata('path', controller)}/${path}`.split('/').filter(Boolean);
        yield `route ${RequestMethod[method]} /${steps.join('/')}`;
      }
    }
  }
}

function* commandFacts(command, name) {
  const needed = [
    ...command.registeredArguments.filter(({ required }) => required).map((argument) => argument.name()),
    ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
  ];
  yield `command ${name} requires ${needed.join(', ') || 'nothing'}`;
  for (const [index, argument] of command.registeredArguments.entries())
    yield `command ${name} takes ${argument.name()} in place ${index + 1}`;
  for (const option of command.options) {
    const value = option.required ? ' VALUE' : option.optional ? ' [VALUE]' : '';
    for (const flag of [option.long, option.short].filter(Boolean)) yield `flag ${name} ${flag}${value}`;
    for (const choice of option.argChoices ?? []) yield `flag ${name} ${option.long} takes ${choice}`;
  }
  for (const inner of command.commands) yield* commandFacts(inner, `${name} ${inner.name()}`);
}

const program = new Command('dibs');
for (const define of definitions) define(program);
const current = new Set([
  ...operationFacts(),
  ...routeFacts(),
  ...commandFacts(program, 'dibs'),
  ...(await outputFacts(checkout)),
]);

const record = new URL('fixtures/interfaces.txt', import.meta.url);
const recorded = new Set(readFileSync(record, 'utf8').split('\n').filter(Boolean));
const broken = [...recorded].filter((fact) => !current.has(fact));
const unrecorded = [...current].filter((fact) => !recorded.has(fact));
if (process.argv.includes('--record')) writeFileSync(record, `${[...recorded, ...unrecorded].sort().join('\n')}\n`);
else console.log(JSON.stringify({ broken, unrecorded }));
