import { z } from 'zod';
import type { Api } from '../http/api.js';
import { text, time } from '../shapes.js';

const migratedAtShape = z
  .object({ original_url: text, created_at: time })
  .transform(({ original_url, created_at }) => (original_url === '' ? null : created_at));

/**
 * Gitea's API gives text that came from another forge as written by whoever ran the migration, and leaves its
 * `original_author` empty. Only its age tells: it is older than its repository.
 */
export class Migration {
  private migratedAt: string | null | undefined;

  constructor(
    private readonly api: Api,
    private readonly path: string,
  ) {}

  /** Gives migrated texts no author, so that a stranger's does not pass for a member's. */
  async disown<Text extends { author: string; createdAt: string }>(texts: Text[]): Promise<Text[]> {
    if (texts.length === 0) return texts;
    if (this.migratedAt === undefined) this.migratedAt = await this.api.get(this.path, migratedAtShape);
    const { migratedAt } = this;
    return texts.map((each) =>
      migratedAt !== null && each.createdAt < migratedAt ? { ...each, author: 'ghost' } : each,
    );
  }
}
