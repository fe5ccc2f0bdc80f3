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
