import { z } from 'zod';

/** Who may call an operation. Agent and runner keys administer nothing, and auditors change nothing. */
export const accessInWords = {
  anyone: 'Needs no key',
  reader: 'Any key',
  worker: 'Any key of an owner or a member',
  personReader: 'Any person key',
  person: 'The person key of an owner or a member',
  owner: 'The person key of an owner',
};
export type Access = keyof typeof accessInWords;

export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  description: string;
  input: Input;
  access: Access;
  /** Whether it works on one project. */
  project: 'required' | 'optional' | 'none';
  /** Whether it is an MCP tool, as well as an HTTP route. */
  tool: boolean;
  writes: boolean;
  /** The arguments with which it looks up a member, who may have been added through another gateway a moment ago. */
  memberArguments: string[];
  /** Never set: it only carries the type. */
  result?: Result;
}

interface Definition<Shape extends z.ZodRawShape> extends Partial<Pick<Operation, 'project' | 'tool'>> {
  description: string;
  input: Shape;
  memberArguments?: (keyof NoInfer<Shape> & string)[];
  access: Access;
}

type Define<Result> = <Shape extends z.ZodRawShape>(
  definition: Definition<Shape>,
) => Operation<z.ZodObject<Shape, z.core.$strict>, Result>;

function define<Result>(writes: boolean): Define<Result> {
  return ({ input, ...rest }) => ({
    project: 'required',
    tool: false,
    memberArguments: [],
    writes,
    input: z.strictObject(input),
    ...rest,
  });
}

/** Curried, so that the result's type is named and the input's is inferred. */
export const command = <Result>(): Define<Result> => define<Result>(true);
export const query = <Result>(): Define<Result> => define<Result>(false);
