import { connectToProject, type ProjectOptions } from '#agent/connection';
import { currentFolder, findBinding } from '#agent/home/bindings';
import { installGate } from '#workspace/gate/install';
import { requireRepository } from '#workspace/repository/repository';
import { exitCodes, type OutputOptions, printResult } from '../terminal/output.js';

export async function gateInstall(options: OutputOptions & ProjectOptions): Promise<void> {
  const repository = await requireRepository(currentFolder());
  const prefix = options.project ?? findBinding()?.project ?? (await connectToProject({})).options.project!;
  const result = await installGate(repository, prefix);
  const changes = Object.values(result);
  printResult(options, result, () =>
    changes.map(({ file, outcome, message }) => `${file}: ${outcome}. ${message ?? ''}`.trim()).join('\n'),
  );
  if (changes.some(({ outcome }) => outcome === 'skipped')) process.exitCode = exitCodes.failed;
}
