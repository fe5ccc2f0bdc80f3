export const viewsVersion = 6;

export const schema = `
  CREATE TABLE view_positions (
    project TEXT, projection TEXT, position INTEGER NOT NULL, event_hash TEXT NOT NULL,
    PRIMARY KEY (project, projection)
  ) WITHOUT ROWID;
  CREATE TABLE issues (
    project TEXT, number INTEGER, status TEXT NOT NULL, assignee TEXT, repository TEXT,
    position INTEGER NOT NULL, PRIMARY KEY (project, number)
  ) WITHOUT ROWID;
  CREATE INDEX issues_by_status ON issues (project, status, number);
  CREATE TABLE issue_labels (project TEXT, label TEXT, number INTEGER, PRIMARY KEY (project, label, number)) WITHOUT ROWID;
  CREATE INDEX labels_by_issue ON issue_labels (project, number);
  CREATE TABLE issue_sources (
    project TEXT, position INTEGER, number INTEGER NOT NULL, source_id TEXT NOT NULL, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX sources_by_id ON issue_sources (project, source_id, number);
  CREATE TABLE claim_outcomes (
    project TEXT, position INTEGER, at INTEGER NOT NULL, outcome TEXT NOT NULL, member TEXT NOT NULL, runtime TEXT,
    PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE TABLE agent_runs (
    project TEXT, position INTEGER, at INTEGER NOT NULL, number INTEGER NOT NULL, member TEXT NOT NULL,
    runtime TEXT NOT NULL, step TEXT NOT NULL, tokens INTEGER, micro_usd INTEGER, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX runs_by_issue ON agent_runs (project, number);
  CREATE TABLE log_entries (
    project TEXT, position INTEGER, at INTEGER NOT NULL, type TEXT NOT NULL, member TEXT NOT NULL, key_id TEXT,
    session TEXT, number INTEGER, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX entries_by_type ON log_entries (project, type, position);
  CREATE INDEX entries_by_member ON log_entries (project, member, position);
  CREATE INDEX entries_by_issue ON log_entries (project, number, position);
  -- Without statistics, SQLite reads a whole log by its key sooner than use those. These describe a typical log:
  -- how many rows it has, and how many share an index's first column, its first two, and all three.
  ANALYZE sqlite_schema;
  INSERT INTO sqlite_stat1 VALUES
    ('log_entries', 'log_entries', '1000000 1000000 1'),
    ('log_entries', 'entries_by_type', '1000000 1000000 1000 1'),
    ('log_entries', 'entries_by_member', '1000000 1000000 10000 1'),
    ('log_entries', 'entries_by_issue', '1000000 1000000 10 1');
  ANALYZE sqlite_schema;
  CREATE TABLE issue_stays (
    project TEXT, number INTEGER, status TEXT NOT NULL, since INTEGER NOT NULL, imported INTEGER NOT NULL,
    PRIMARY KEY (project, number)
  ) WITHOUT ROWID;
  CREATE TABLE activity (
    project TEXT, start INTEGER, measure TEXT, count INTEGER NOT NULL, ms REAL NOT NULL,
    PRIMARY KEY (project, start, measure)
  ) WITHOUT ROWID;

  CREATE TABLE issue_texts (
    id INTEGER PRIMARY KEY, project TEXT NOT NULL, number INTEGER NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, number)
  );
  CREATE VIRTUAL TABLE issue_search USING fts5(title, body, content='', contentless_delete=1, detail=none, tokenize='ascii');
  CREATE TRIGGER text_added AFTER INSERT ON issue_texts BEGIN
    INSERT INTO issue_search (rowid, title, body) VALUES (new.id, new.title, new.body);
  END;
  CREATE TRIGGER text_changed AFTER UPDATE ON issue_texts BEGIN
    UPDATE issue_search SET title = new.title, body = new.body WHERE rowid = new.id;
  END;
  CREATE TRIGGER text_removed AFTER DELETE ON issue_texts BEGIN
    DELETE FROM issue_search WHERE rowid = old.id;
  END;
  PRAGMA user_version = ${viewsVersion};`;
