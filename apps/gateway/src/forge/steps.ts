import { issuesStep } from '../mirror/step.js';
import type { Step } from './step.js';

/** In the order in which a round runs them. */
export const steps: Step[] = [issuesStep];
