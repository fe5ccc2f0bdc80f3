import { forgeSuite } from './testing/forge-suite.js';
import { MemoryForge } from './testing/memory-forge.js';
import { memoryStage } from './testing/memory-stage.js';

forgeSuite('the forge in memory', [], () => {
  const world = new MemoryForge({ batchSize: 3 });
  return memoryStage(world, (login) => world.as(login));
});
