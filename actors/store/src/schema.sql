-- Only what SQLite 3.9 with JSON1 understands, so that old clients can read the file.

-- One row: what the run was given, as JSON.
CREATE TABLE run (
  description TEXT NOT NULL,
  document TEXT NOT NULL
);

CREATE TABLE header_set (
  id INTEGER PRIMARY KEY,
  headers TEXT NOT NULL
);

-- In the order in which they were judged. `record` is the interaction with empty lists of headers.
CREATE TABLE exchange (
  position INTEGER PRIMARY KEY,
  id INTEGER NOT NULL,
  operation TEXT NOT NULL,
  status_code INTEGER,
  sent_at_nanos INTEGER NOT NULL,
  elapsed_nanos INTEGER NOT NULL,
  during_outage INTEGER NOT NULL,
  request_headers INTEGER NOT NULL,
  reply_headers INTEGER,
  record TEXT NOT NULL
);

CREATE INDEX exchange_by_id ON exchange (id);

CREATE VIEW interaction AS
SELECT
  id,
  id AS test_case,
  operation,
  json_extract(record, '$.request.method') AS method,
  json_extract(record, '$.request.url') AS url,
  status_code,
  json_extract(record, '$.outcome.kind') AS outcome,
  json_extract(record, '$.sentAt') AS sent_at,
  sent_at_nanos,
  elapsed_nanos,
  json_replace(
    record,
    '$.request.headers', json((SELECT headers FROM header_set WHERE header_set.id = request_headers)),
    '$.outcome.headers', json((SELECT headers FROM header_set WHERE header_set.id = reply_headers))
  ) AS document
FROM exchange;
