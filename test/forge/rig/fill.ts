import { DatabaseSync } from '@photostructure/sqlite';
import { gitea, type GiteaRepository } from './gitea.js';

/** Filing thousands of issues through the API would take minutes. They all bear one second, as after a migration. */
export async function fill(repository: GiteaRepository, count: number) {
  const { id, owner: poster } = await repository.api('GET', '');
  const database = new DatabaseSync(gitea.database, { timeout: 30_000 });
  database
    .prepare(
      `WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $count)
       INSERT INTO issue (repo_id, "index", poster_id, name, content, is_closed, is_pull, num_comments, created_unix, updated_unix)
       SELECT $id, n, $poster, 'Issue ' || n, '', 0, 0, 0, $at, $at FROM numbers`,
    )
    .run({ $count: count, $id: id, $poster: poster.id, $at: Math.floor(Date.now() / 1000) - 5 });
  database.close();
}

/** Leaves what a migration does: the source's address, and texts older than the repository that name their authors. */
export async function markMigrated(repository: GiteaRepository) {
  const { id } = await repository.api('GET', '');
  const database = new DatabaseSync(gitea.database, { timeout: 30_000 });
  const migrated = "original_author = 'stranger', original_author_id = 7, created_unix = created_unix - 3600";
  database.exec(`
    UPDATE repository SET original_url = 'https://forge.example/acme/shop' WHERE id = ${id};
    UPDATE issue SET ${migrated} WHERE repo_id = ${id};
    UPDATE comment SET ${migrated} WHERE issue_id IN (SELECT id FROM issue WHERE repo_id = ${id})`);
  database.close();
}
