import { expect, test } from '@jest/globals';
import { standIn } from './stand-in.js';

const question = { identifier: 'DEMO-3', options: ['Yes'] };
const viewersReview = { identifier: 'DEMO-2' };
const agentsReview = { identifier: 'DEMO-8' };

/** The Inbox is `first` at one look, and from then on holds only the viewer's review. */
function playAfter(first) {
  const inboxes = [first];
  const viewer = { call: () => Promise.resolve(inboxes.pop() ?? { questions: [], reviews: [viewersReview] }) };
  const own = { call: (operation, { identifier }) => Promise.reject(new Error(`${operation} of ${identifier}`)) };
  const stories = new Map([['DEMO-2', { isReviewedByViewer: true }]]);
  return standIn(viewer, own, { stories, stepMs: 0, say: () => {} });
}

test('the stand-in leaves the review to a viewer who has answered the question', () =>
  expect(playAfter({ questions: [question], reviews: [viewersReview] })).resolves.toBeUndefined());

test('a review that an agent takes is no sign of the viewer', () =>
  expect(playAfter({ questions: [], reviews: [agentsReview] })).rejects.toThrow('save_issue of DEMO-2'));
