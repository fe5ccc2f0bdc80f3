export default {
  roots: ['apps', 'libs', 'test'],
  testMatch: ['**/*.test.ts'],
  // The real coding agents, the forges and the released clients have commands of their own.
  testPathIgnorePatterns: ['/node_modules/', '<rootDir>/test/(clients|forge|released)/'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^#gateway/(.*)$': '<rootDir>/apps/gateway/src/$1.ts',
    '^#(contract|domain|engine|store|views|importers|forge|workspace|agent|backup|runner)/(.*)$':
      '<rootDir>/libs/$1/src/$2.ts',
    '^(\\.{1,2}/.*)\\.js$': ['$1.ts', '$1.js'],
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  // Only a guard against hangs: no test asserts on speed.
  testTimeout: 120_000,
  maxWorkers: 2,
};
