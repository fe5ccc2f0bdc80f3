import { expect, test } from '@jest/globals';
import { standIn } from './stand-in.js';

test('the stand-in leaves the review to a viewer who has answered the question', async () => {
  let questions = [{ identifier: 'DEMO-3', options: ['Yes'] }];
  const viewer = {
    async call() {
      const inbox = { questions, reviews: [{ identifier: 'DEMO-2' }] };
      questions = [];
      return inbox;
    },
  };
  const own = { call: (operation) => Promise.reject(new Error(`The stand-in called ${operation}`)) };
  const said = [];
  await standIn(viewer, own, { stepMs: 0, say: (text) => said.push(text) });
  expect(said).toEqual([expect.stringContaining('leaves the rest of the Inbox to you')]);
});
