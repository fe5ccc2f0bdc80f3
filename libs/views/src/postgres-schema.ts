/** The migrations of the views. Add steps; never change one that was released. */
export const viewSchemaSteps = [
  `CREATE TABLE view_positions (project text COLLATE "C" PRIMARY KEY, position bigint NOT NULL, hash text NOT NULL);

   CREATE TABLE issues (
     project text COLLATE "C", number bigint, status text COLLATE "C" NOT NULL, assignee text, since bigint NOT NULL,
     imported smallint NOT NULL, position bigint NOT NULL, PRIMARY KEY (project, number)
   );
   CREATE INDEX issues_by_status ON issues (project, status, number);

   CREATE TABLE issue_labels (
     project text COLLATE "C", label text COLLATE "C", number bigint, PRIMARY KEY (project, label, number)
   );
   CREATE INDEX labels_by_issue ON issue_labels (project, number);

   CREATE TABLE issue_texts (
     project text COLLATE "C", number bigint, title text NOT NULL, body text NOT NULL,
     words tsvector GENERATED ALWAYS AS (
       array_to_tsvector(string_to_array(title, ' ') || string_to_array(body, ' '))
     ) STORED,
     PRIMARY KEY (project, number)
   );
   CREATE INDEX texts_by_word ON issue_texts USING gin (words) WITH (gin_pending_list_limit = 256);

   CREATE TABLE claim_outcomes (
     project text COLLATE "C", position bigint, at bigint NOT NULL, outcome text NOT NULL,
     member text COLLATE "C" NOT NULL, runtime text COLLATE "C", PRIMARY KEY (project, position)
   );

   CREATE TABLE log_entries (
     project text COLLATE "C", position bigint, at bigint NOT NULL, type text COLLATE "C" NOT NULL,
     member text COLLATE "C" NOT NULL, key_id text, session text, number bigint, PRIMARY KEY (project, position)
   );
   CREATE INDEX entries_by_type ON log_entries (project, type, position);
   CREATE INDEX entries_by_member ON log_entries (project, member, position);
   CREATE INDEX entries_by_issue ON log_entries (project, number, position);

   CREATE TABLE activity (
     project text COLLATE "C", start bigint, measure text COLLATE "C", count bigint NOT NULL, ms float8 NOT NULL,
     PRIMARY KEY (project, start, measure)
   )`,

  // A position for each projection. Renaming the hash stops an older gateway that still runs from moving any of them.
  `ALTER TABLE view_positions RENAME hash TO event_hash;
   ALTER TABLE view_positions DROP CONSTRAINT view_positions_pkey,
     ADD projection text COLLATE "C" NOT NULL DEFAULT 'issues', ADD PRIMARY KEY (project, projection);
   ALTER TABLE view_positions ALTER projection DROP DEFAULT;
   INSERT INTO view_positions (project, projection, position, event_hash)
     SELECT project, name, position, event_hash FROM view_positions, unnest(ARRAY['activity', 'log', 'usage']) name;

   CREATE TABLE issue_stays (
     project text COLLATE "C", number bigint, status text COLLATE "C" NOT NULL, since bigint NOT NULL,
     imported smallint NOT NULL, PRIMARY KEY (project, number)
   );
   INSERT INTO issue_stays SELECT project, number, status, since, imported FROM issues;
   ALTER TABLE issues DROP since, DROP imported`,

  `ALTER TABLE issues ADD repository text COLLATE "C"`,

  `CREATE TABLE agent_runs (
     project text COLLATE "C", position bigint, at bigint NOT NULL, number bigint NOT NULL,
     member text COLLATE "C" NOT NULL, runtime text COLLATE "C" NOT NULL, step text NOT NULL, tokens bigint,
     micro_usd bigint, PRIMARY KEY (project, position)
   );
   CREATE INDEX runs_by_issue ON agent_runs (project, number)`,

  `CREATE TABLE issue_sources (
     project text COLLATE "C", position bigint, number bigint NOT NULL, source_id text COLLATE "C" NOT NULL,
     PRIMARY KEY (project, position)
   );
   CREATE INDEX sources_by_id ON issue_sources (project, source_id)`,
];
