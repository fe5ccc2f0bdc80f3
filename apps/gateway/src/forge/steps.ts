import { issuesStep } from '../mirror/step.js';
import { pullRequestStep } from '../shipping/step.js';
import type { Step } from './step.js';

/** In the order in which a round runs them. */
export const steps: Step[] = [pullRequestStep, issuesStep];
