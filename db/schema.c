#include "db/sql.h"

#include <stdio.h>

/* migrations[n] turns format n into n + 1. One that has been released is never edited: add the next. */
static const char *const migrations[] = {
    "CREATE TABLE meta (reserved_event INTEGER NOT NULL, expired_event INTEGER NOT NULL) STRICT;"
    "INSERT INTO meta VALUES (1, 0);"

    "CREATE TABLE blobs (hash TEXT PRIMARY KEY) STRICT;"
    "CREATE TABLE names (kind TEXT NOT NULL, name TEXT NOT NULL, hash TEXT NOT NULL REFERENCES blobs,"
    "  info TEXT NOT NULL, PRIMARY KEY (kind, name)) STRICT;"
    "CREATE INDEX names_by_hash ON names (hash);"

    "CREATE TABLE jobs (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL,"
    "  priority INTEGER NOT NULL, mode TEXT NOT NULL, event_id TEXT, supersedes TEXT,"
    "  idempotency_key TEXT UNIQUE, request_hash TEXT,"
    "  pool TEXT NOT NULL, backend TEXT NOT NULL, partitions INTEGER NOT NULL, memory_bytes REAL NOT NULL,"
    "  precision TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, kills INTEGER NOT NULL DEFAULT 0,"
    "  progress REAL NOT NULL DEFAULT 0, pois_final INTEGER NOT NULL DEFAULT 0,"
    "  created_at REAL NOT NULL, started_at REAL, finished_at REAL,"
    "  settings TEXT NOT NULL, model TEXT NOT NULL, warnings TEXT NOT NULL,"
    "  run_settings TEXT, run_model TEXT, run_warnings TEXT, placement TEXT, timing TEXT, error TEXT) STRICT;"
    "CREATE INDEX jobs_by_state ON jobs (state, seq);"
    "CREATE INDEX jobs_in_queue ON jobs (priority, seq) WHERE state = 'queued';"
    "CREATE INDEX jobs_by_event ON jobs (event_id, seq) WHERE event_id IS NOT NULL;"
    "CREATE INDEX jobs_by_supersedes ON jobs (supersedes, seq) WHERE supersedes IS NOT NULL;"

    /* Apart from the jobs, whose rows are rewritten often, because these can be megabytes. */
    "CREATE TABLE inputs (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,"
    "  n_pois INTEGER NOT NULL, source_bytes INTEGER NOT NULL, pois_bytes INTEGER NOT NULL,"
    "  source TEXT NOT NULL, pois TEXT NOT NULL) STRICT;"
    "CREATE TABLE pins (job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, role TEXT NOT NULL,"
    "  hash TEXT NOT NULL REFERENCES blobs, PRIMARY KEY (job, role)) STRICT, WITHOUT ROWID;"
    "CREATE INDEX pins_by_hash ON pins (hash);"
    "CREATE TABLE pois (job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, place INTEGER NOT NULL,"
    "  id TEXT NOT NULL, result TEXT NOT NULL, PRIMARY KEY (job, place)) STRICT;"

    "CREATE TABLE events (id INTEGER PRIMARY KEY, job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,"
    "  kind TEXT NOT NULL, data TEXT NOT NULL) STRICT;"
    "CREATE INDEX events_by_job ON events (job, id);",
};

bool tsu_schema_upgrade(struct tsu_db *db, struct tsu_error *err) {
    const int64_t latest = TSU_COUNT(migrations);
    struct tsu_sql *sql = &db->writer;
    int64_t format = tsu_sql_integer(sql, tsu_sql(sql, "PRAGMA user_version", ""));
    if (format > latest || format < 0)
        return tsu_fail(err, TSU_IO, "", "the state in %s has format %lld, and this version reads formats up to %lld",
                        db->folder, (long long)format, (long long)latest);
    tsu_sql_script(sql, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                        "PRAGMA journal_size_limit = 67108864");
    tsu_write_begin(db);
    for (; format < latest; format++) {
        char mark[48];
        snprintf(mark, sizeof mark, "PRAGMA user_version = %lld", (long long)format + 1);
        tsu_sql_script(sql, migrations[format]);
        tsu_sql_script(sql, mark);
    }
    db->next_event = db->reserved_event = tsu_sql_integer(sql, tsu_sql(sql, "SELECT reserved_event FROM meta", ""));
    return tsu_write_end(db, err);
}
