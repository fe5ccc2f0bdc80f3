import base from '../../jest.config.js';

export default {
  ...base,
  rootDir: '../..',
  roots: ['test/forge'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/forge/rig/setup.js',
  globalTeardown: '<rootDir>/test/forge/rig/teardown.js',
};
