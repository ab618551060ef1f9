-- Only what SQLite 3.9 with JSON1 understands, so that old clients can read the file.

-- One row: what the run was given, as JSON.
CREATE TABLE run (
  description TEXT NOT NULL,
  document TEXT NOT NULL
);

-- JSON that recurs, once: sets of headers, lists of fresh places, and derivations without their `from`.
CREATE TABLE shared (
  id INTEGER PRIMARY KEY,
  json TEXT NOT NULL
);

-- In the order in which they were judged. `record` is the interaction, less what the columns after it hold.
CREATE TABLE exchange (
  position INTEGER PRIMARY KEY,
  id INTEGER NOT NULL,
  operation TEXT NOT NULL,
  status_code INTEGER,
  sent_at_nanos INTEGER NOT NULL,
  elapsed_nanos INTEGER NOT NULL,
  during_outage INTEGER NOT NULL,
  record TEXT NOT NULL,
  request_headers INTEGER NOT NULL,
  reply_headers INTEGER,
  fresh INTEGER,
  -- A list of pairs: a row of `shared`, and its `from`.
  derivations TEXT,
  -- Whether `request_text` is also the test case's body, as JSON.
  text_is_value INTEGER NOT NULL,
  request_text TEXT,
  reply_text TEXT
);

CREATE INDEX exchange_by_id ON exchange (id);

-- A part that an exchange does not have is set at `$.id.none`, inside a string, which does nothing.
CREATE VIEW whole_exchange AS
SELECT
  *,
  json_set(
    record,
    '$.request.headers',
    json((SELECT json FROM shared WHERE shared.id = request_headers)),
    CASE WHEN reply_headers NOTNULL THEN '$.outcome.headers' ELSE '$.id.none' END,
    json((SELECT json FROM shared WHERE shared.id = reply_headers)),
    CASE WHEN fresh NOTNULL THEN '$.testCase.fresh' ELSE '$.id.none' END,
    json((SELECT json FROM shared WHERE shared.id = fresh)),
    CASE WHEN derivations NOTNULL THEN '$.testCase.derivations' ELSE '$.id.none' END,
    json((
      SELECT json_group_array(json_set(
        (SELECT shared.json FROM shared WHERE shared.id = json_extract(pair.value, '$[0]')),
        '$.from', json_extract(pair.value, '$[1]')
      ))
      FROM json_each(derivations) AS pair
    )),
    CASE WHEN text_is_value THEN '$.testCase.body.value' ELSE '$.id.none' END,
    json(CASE WHEN text_is_value THEN request_text END),
    CASE WHEN request_text NOTNULL THEN '$.request.body.text' ELSE '$.id.none' END,
    request_text,
    CASE WHEN reply_text NOTNULL THEN '$.outcome.body.text' ELSE '$.id.none' END,
    reply_text
  ) AS document
FROM exchange;

CREATE VIEW interaction AS
SELECT
  CAST(id AS TEXT) AS id,
  CAST(id AS TEXT) AS test_case,
  operation,
  json_extract(record, '$.request.method') AS method,
  json_extract(record, '$.request.url') AS url,
  status_code,
  json_extract(record, '$.outcome.kind') AS outcome,
  json_extract(record, '$.sentAt') AS sent_at,
  sent_at_nanos,
  elapsed_nanos,
  document
FROM whole_exchange;
