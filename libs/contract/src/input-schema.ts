import { z } from 'zod';
import { type OperationName, operations } from './operations.js';

/** The flat subset of JSON Schema that every client loads: no `$ref`, no unions, no type lists. */
export interface FlatSchema {
  type: 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean';
  description?: string;
  properties?: Record<string, FlatSchema>;
  required?: string[];
  items?: FlatSchema;
  enum?: string[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
}

/** As clients are told it. Every model pays for the tool list in each conversation, so it lacks what tells them nothing. */
export const inputSchemaOf = schemasWithout(['maxLength', 'minLength', 'maxItems']);
export const wholeInputSchemaOf = schemasWithout([]);

function schemasWithout(keywords: string[]): (name: OperationName) => FlatSchema {
  const schemas = new Map<OperationName, FlatSchema>();
  return (name) => {
    let schema = schemas.get(name);
    if (!schema) {
      const generated = z.toJSONSchema(operations[name].input, {
        io: 'input',
        override: ({ jsonSchema }) => {
          for (const keyword of keywords) delete jsonSchema[keyword];
          if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        },
      });
      delete generated.$schema;
      schemas.set(name, (schema = { ...generated } as FlatSchema));
    }
    return schema;
  };
}
