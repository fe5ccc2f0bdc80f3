import base from '../jest.config.js';

export default {
  ...base,
  rootDir: '..',
  // One more than two cores, as a suite spends part of its time waiting for the programs that it starts.
  maxWorkers: 3,
  testPathIgnorePatterns: [...base.testPathIgnorePatterns, '\\.long\\.test\\.ts$'],
};
