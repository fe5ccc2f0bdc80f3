import type { Directory } from '#domain/directory/directory';
import { type Waiter, Waiters } from '#domain/dispatch/waiters';
import type { Project } from '#domain/project/project';

/** Pulls that wait for work. They cost no commit until there is something for them. */
export class WaitingPulls {
  private readonly wakers = new Map<Waiter, () => void>();
  private waiters: Waiters | undefined;
  /** The directory's position when the keys were last checked. */
  private keysCheckedAt = 0;

  constructor(private readonly directory: () => Directory) {}

  get size(): number {
    return this.wakers.size;
  }

  /** Resolves when the caller may be offered something or be refused, when the time is up, or when a signal aborts. */
  wait(waiter: Waiter, timeoutMs: number, signal: AbortSignal): Promise<void> {
    const waiters = this.waitersIn(waiter.context.project);
    return new Promise((resolve) => {
      // The very batch that found nothing for it may have gone on to free an issue.
      if (signal.aborted || !this.mayPull(waiter) || !waiters.add(waiter)) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        this.wakers.delete(waiter);
        waiters.delete(waiter);
        resolve();
      };
      const timer = setTimeout(wake, timeoutMs);
      signal.addEventListener('abort', wake);
      this.wakers.set(waiter, wake);
    });
  }

  /** Wakes those whom the changes since the last call concern. */
  offer(): void {
    const { position } = this.directory();
    if (position !== this.keysCheckedAt) for (const [waiter, wake] of this.wakers) if (!this.mayPull(waiter)) wake();
    this.keysCheckedAt = position;
    for (const waiter of this.waiters?.takeDue() ?? []) this.wakers.get(waiter)!();
  }

  wakeAll(): void {
    for (const wake of this.wakers.values()) wake();
  }

  private mayPull({ context: { caller, project } }: Waiter): boolean {
    const directory = this.directory();
    return directory.keyOpens(caller.keyId, project.prefix) && directory.isWorker(caller.member);
  }

  /** A project that was folded again is a new object. */
  private waitersIn(project: Project): Waiters {
    if (this.waiters?.project === project) return this.waiters;
    this.wakeAll();
    return (this.waiters = new Waiters(project, () => this.directory()));
  }
}
