import base from '../../jest.config.js';

export default { ...base, rootDir: '../..', roots: ['test/clients'], testPathIgnorePatterns: [], testTimeout: 300_000 };
