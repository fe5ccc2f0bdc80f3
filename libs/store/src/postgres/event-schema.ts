/** The migrations of the event store. Add steps; never change one that was released. */
export const eventSchemaSteps = [
  `CREATE TABLE dibs_events (
     log text COLLATE "C" NOT NULL,
     position bigint NOT NULL,
     stream text COLLATE "C" NOT NULL,
     revision bigint NOT NULL,
     json text NOT NULL,
     hash text NOT NULL,
     PRIMARY KEY (log, position),
     UNIQUE (log, stream, revision)
   );

   -- Returns no row after storing the batch, or the first expectation that failed.
   CREATE FUNCTION dibs_append(
     log_name text, positions bigint[], streams text[], revisions bigint[], jsons text[], hashes text[]
   )
   RETURNS TABLE (subject text, expected bigint, actual bigint) LANGUAGE plpgsql
   -- A connection keeps its plans, and one made for a small table would scan a large one for every event.
   SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
   BEGIN
     -- Every other level flushes the commit, and some promise more.
     IF current_setting('synchronous_commit') = 'off' THEN
       PERFORM set_config('synchronous_commit', 'on', true);
     END IF;
     PERFORM pg_advisory_xact_lock(hashtext('dibs logs'), hashtext(log_name));

     RETURN QUERY
       SELECT * FROM (
         SELECT log_name, b.position - 1 AS wanted, b.ordinality - 1 + coalesce((
           SELECT e.position FROM dibs_events e WHERE e.log = log_name ORDER BY e.position DESC LIMIT 1
         ), 0) AS reached
         FROM unnest(positions) WITH ORDINALITY b (position, ordinality)
       ) places WHERE wanted <> reached LIMIT 1;
     IF FOUND THEN RETURN; END IF;

     RETURN QUERY
       SELECT * FROM (
         SELECT b.stream, b.revision - 1 AS wanted,
           row_number() OVER (PARTITION BY b.stream COLLATE "C" ORDER BY b.position) - 1 + coalesce((
             SELECT e.revision FROM dibs_events e WHERE e.log = log_name AND e.stream = b.stream
             ORDER BY e.revision DESC LIMIT 1
           ), 0) AS reached
         FROM unnest(positions, streams, revisions) b (position, stream, revision)
       ) places WHERE wanted <> reached LIMIT 1;
     IF FOUND THEN RETURN; END IF;

     INSERT INTO dibs_events SELECT log_name, * FROM unnest(positions, streams, revisions, jsons, hashes);
   END $$`,
];

/** A part of its own, so that a Dibs that does not know it still opens the events. */
export const chainSchemaSteps = [
  `CREATE FUNCTION dibs_append_after(
     follows text, log_name text, positions bigint[], streams text[], revisions bigint[], jsons text[], hashes text[]
   )
   RETURNS TABLE (subject text, expected bigint, actual bigint) LANGUAGE plpgsql
   SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
   BEGIN
     PERFORM pg_advisory_xact_lock(hashtext('dibs logs'), hashtext(log_name));
     RETURN QUERY
       SELECT log_name, head.position, head.position FROM (
         SELECT e.position, e.hash FROM dibs_events e WHERE e.log = log_name ORDER BY e.position DESC LIMIT 1
       ) head WHERE head.position = positions[1] - 1 AND head.hash <> follows;
     IF FOUND THEN RETURN; END IF;
     RETURN QUERY SELECT * FROM dibs_append(log_name, positions, streams, revisions, jsons, hashes);
   END $$`,
];
