// Prints the closing line of a CI run: summarize.js FOLDER_OF_JEST_RESULTS [FAILED_STEP...]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder, ...failedSteps] = process.argv.slice(2);
const runs = readdirSync(folder).map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')));
const tests = runs.flatMap(({ testResults }) => testResults).flatMap(({ assertionResults }) => assertionResults);
const count = (status) => tests.filter((test) => test.status === status).length;

// A suite skips itself where PostgreSQL or a browser is missing. Here that is a failure.
const skipped = tests.filter(({ status }) => status !== 'passed' && status !== 'failed');
const brokenSuites = runs.reduce((sum, run) => sum + run.numRuntimeErrorTestSuites, 0);
const failedTests = count('failed') + skipped.length + brokenSuites;
// A step that writes Jest's results is not counted on top of its failed tests.
const otherFailures = failedSteps.filter((step) => failedTests === 0 || !step.includes('--outputFile'));

for (const { fullName } of skipped) console.log(`Skipped, and so failed: ${fullName}`);
for (const step of failedSteps) console.log(`Failed step: ${step}`);
const failed = failedTests + otherFailures.length;
console.log(`${count('passed')} passed, ${failed} failed`);
process.exitCode = failed === 0 && tests.length > 0 ? 0 : 1;
