#include "db/queue.h"
#include "db/sql.h"

#include <stdlib.h>
#include <unistd.h>

static bool connect(struct tsu_db *db, struct tsu_sql *sql, int flags, struct tsu_error *err) {
    if (sqlite3_open_v2(tsu_folder_path(db, "tsunamid.db").text, &sql->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return tsu_fail(err, TSU_IO, "", "cannot open the database in %s: %s", db->folder, sqlite3_errmsg(sql->handle));
    sqlite3_busy_timeout(sql->handle, 10000);
    return true;
}

static void disconnect(struct tsu_sql *sql) {
    for (size_t k = 0; k < TSU_COUNT(sql->cache); k++) sqlite3_finalize(sql->cache[k].statement);
    sqlite3_close(sql->handle);
    pthread_mutex_destroy(&sql->lock);
}

struct tsu_db *tsu_db_open(const char *folder, struct tsu_error *err) {
    struct tsu_db *db = calloc(1, sizeof *db);
    if (!db) {
        tsu_no_memory(err, "the database");
        return NULL;
    }
    db->folder_lock = -1;
    pthread_mutex_init(&db->writer.lock, NULL);
    pthread_mutex_init(&db->reader.lock, NULL);
    pthread_mutex_init(&db->live_lock, NULL);
    if (tsu_folder_open(db, folder, err) && connect(db, &db->writer, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) &&
        tsu_schema_upgrade(db, err) && connect(db, &db->reader, SQLITE_OPEN_READONLY, err) &&
        tsu_queue_requeue_all(db, err) && tsu_folder_sweep(db, err))
        return db;
    tsu_db_close(db);
    return NULL;
}

void tsu_db_close(struct tsu_db *db) {
    if (!db) return;
    disconnect(&db->reader);
    disconnect(&db->writer);
    pthread_mutex_destroy(&db->live_lock);
    if (db->folder_lock >= 0) close(db->folder_lock);
    free(db->progress);
    free(db);
}
