import { join } from 'node:path';
import ts from 'typescript';

const { TypeFlags } = ts;
const plainKinds = [
  [TypeFlags.StringLike, 'string'],
  [TypeFlags.NumberLike, 'number'],
  [TypeFlags.BooleanLike, 'boolean'],
  [TypeFlags.Null, 'null'],
  [TypeFlags.Undefined | TypeFlags.Never, 'absent'],
  [TypeFlags.Any | TypeFlags.Unknown, 'anything'],
];

/**
 * Each field of each result in a checkout, such as `next_issue.issue.title`, with its type and the values that it names.
 * Results are only types, so the compiler is asked. A type is worded by its JSON alone, so that renaming one changes no fact.
 */
export function resultFacts(checkout) {
  const table = join(checkout, 'libs/contract/src/operations.ts');
  const { config } = ts.readConfigFile(join(checkout, 'tsconfig.json'), ts.sys.readFile);
  const program = ts.createProgram([table], ts.parseJsonConfigFileContent(config, ts.sys, checkout).options);
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(table)));
  const operations = checker.getTypeOfSymbol(exported.find(({ name }) => name === 'operations'));

  function kindOf(type) {
    if (checker.isArrayType(type) || checker.isTupleType(type)) return 'array';
    return plainKinds.find(([flags]) => type.flags & flags)?.[1] ?? 'object';
  }

  /** `types` are what the value has in each form of the result. */
  function* factsOf(name, types) {
    const choices = types.flatMap((type) => (type.isUnion() ? type.types : [type]));
    yield `result ${name} is ${[...new Set(choices.map(kindOf))].sort().join(' or ')}`;
    for (const choice of choices) if (choice.isLiteral()) yield `result ${name} can be ${choice.value}`;
    // Every part that can be cut has the same pointer to its rest.
    if (/\..+\.rest$/.test(name)) return;

    const items = choices.filter((type) => kindOf(type) === 'array').flatMap((type) => checker.getTypeArguments(type));
    if (items.length > 0) yield* factsOf(`${name}[]`, items);

    const objects = choices.filter((type) => kindOf(type) === 'object');
    const values = objects.flatMap((type) => type.getStringIndexType() ?? []);
    if (values.length > 0) yield* factsOf(`${name}.*`, values);
    for (const field of new Set(objects.flatMap((type) => type.getProperties().map((property) => property.name)))) {
      yield `result ${name}.${field}`;
      yield* factsOf(
        `${name}.${field}`,
        objects.map((type) => typeOfField(type, field)),
      );
    }
  }

  function typeOfField(type, field) {
    const property = type.getProperty(field);
    return property ? checker.getTypeOfSymbol(property) : checker.getUndefinedType();
  }

  return operations.getProperties().flatMap((operation) => {
    const result = checker.getNonNullableType(typeOfField(checker.getTypeOfSymbol(operation), 'result'));
    return [...factsOf(operation.name, [result])];
  });
}
