interface Waiter {
  isOffered(): boolean;
  wake(): void;
}

/** Pulls that wait for work. They cost no commit until there is something for them. */
export class WaitingPulls {
  private readonly waiters = new Set<Waiter>();

  get size(): number {
    return this.waiters.size;
  }

  /** Resolves when the caller may be offered something, when the time is up, or when a signal aborts. */
  wait(isOffered: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      // The very batch that found nothing for it may have gone on to free an issue.
      if (signal.aborted || isOffered()) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        this.waiters.delete(waiter);
        resolve();
      };
      const timer = setTimeout(wake, timeoutMs);
      const waiter = { isOffered, wake };
      signal.addEventListener('abort', wake);
      this.waiters.add(waiter);
    });
  }

  /** Wakes the longest waiting first, and no more than could be served. */
  offer(readyIssues: number): void {
    let left = readyIssues;
    for (const waiter of this.waiters) {
      if (left === 0) return;
      if (!waiter.isOffered()) continue;
      waiter.wake();
      left--;
    }
  }

  wakeAll(): void {
    for (const waiter of this.waiters) waiter.wake();
  }
}
