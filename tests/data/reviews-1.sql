BEGIN TRANSACTION;
CREATE TABLE clock (revision INTEGER NOT NULL);
INSERT INTO "clock" VALUES(3);
CREATE TABLE entries (
    task TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, revision INTEGER NOT NULL,
    is_inherited INTEGER NOT NULL, PRIMARY KEY (task, id)
);
INSERT INTO "entries" VALUES('draft 2026-01-31T12:00:00.000Z','a1','decision','{"finding":"a1","note":"Rounding","message":"","at":"2026-01-31T12:05:00Z","by":"Ada","severity":null,"twin_id":null,"id_version":3,"verdict":"dismissed"}',1,0);
INSERT INTO "entries" VALUES('draft 2026-01-31T12:00:00.000Z','b2','note','{"finding":"b2","note":"Ask","message":"","at":"2026-01-31T12:05:00Z","by":"Bo","severity":null,"twin_id":null,"id_version":3}',2,0);
INSERT INTO "entries" VALUES('draft 2026-01-31T12:00:00.000Z','c3','tick','{"number":"c3","text":"900","at":"2026-01-31T12:05:00Z","by":"Bo"}',3,0);
CREATE TABLE tasks (task TEXT PRIMARY KEY, created TEXT NOT NULL, sample TEXT NOT NULL);
INSERT INTO "tasks" VALUES('draft 2026-01-31T12:00:00.000Z','2026-01-31T12:00:00.000Z','f1');
CREATE TABLE uploads (task TEXT PRIMARY KEY);
INSERT INTO "uploads" VALUES('draft');
COMMIT;
PRAGMA user_version = 1;
