/* The state folder holds tsunamid.db; blobs/HASH; jobs/ID-ATTEMPT/, for each job's latest attempt; and tmp/. */
#include "db/sql.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const double RESERVE_BYTES = 64 << 20;

struct tsu_db_path tsu_folder_path(const struct tsu_db *db, const char *name) {
    struct tsu_db_path path;
    snprintf(path.text, sizeof path.text, "%s/%.200s", db->folder, name);
    return path;
}

struct tsu_db_path tsu_db_blob_path(const struct tsu_db *db, const char *hash) {
    char name[128];
    snprintf(name, sizeof name, "blobs/%s", hash);
    return tsu_folder_path(db, name);
}

struct tsu_db_path tsu_db_attempt_path(const struct tsu_db *db, const char *id, int attempt) {
    char name[128];
    snprintf(name, sizeof name, "jobs/%s-%d", id, attempt);
    return tsu_folder_path(db, name);
}

/* With the process's id, so that a worker left over from a killed daemon cannot write to a new upload. */
struct tsu_db_path tsu_db_temporary_path(struct tsu_db *db) {
    char name[128];
    snprintf(name, sizeof name, "tmp/%ld-%lu", (long)getpid(), atomic_fetch_add(&db->temporaries, 1));
    return tsu_folder_path(db, name);
}

void tsu_db_remove(const char *path) {
    if (unlink(path) == 0) return;
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

bool tsu_db_check_room(const struct tsu_db *db, double bytes, struct tsu_error *err) {
    struct statvfs disk;
    if (statvfs(db->folder, &disk) != 0) return tsu_fail_errno(err, "measure the free disk space");
    double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize - RESERVE_BYTES;
    return bytes <= free_bytes ||
           tsu_fail(err, TSU_NO_DISK, "", "this needs up to %.0f MB of disk, and %.0f MB are free", bytes / 1e6,
                    free_bytes > 0 ? free_bytes / 1e6 : 0);
}

bool tsu_folder_sync(const char *path, struct tsu_error *err) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (fd >= 0 && fsync(fd) == 0) || tsu_fail_errno(err, "flush a folder to disk");
    if (fd >= 0) close(fd);
    return ok;
}

static bool make_folders(const char *path) {
    char part[PATH_MAX];
    for (size_t end = 1; end < sizeof part && path[end - 1]; end++) {
        if (path[end] && path[end] != '/') continue;
        snprintf(part, end + 1, "%s", path);
        if (mkdir(part, 0777) != 0 && errno != EEXIST) return false;
    }
    return true;
}

bool tsu_folder_open(struct tsu_db *db, const char *folder, struct tsu_error *err) {
    char absolute[PATH_MAX], doing[256];
    snprintf(doing, sizeof doing, "use %.200s as the state folder", folder);
    if (!make_folders(folder) || !realpath(folder, absolute)) return tsu_fail_errno(err, doing);
    if (strlen(absolute) >= sizeof db->folder)
        return tsu_fail(err, TSU_IO, "", "cannot %s: its path is too long", doing);
    memcpy(db->folder, absolute, strlen(absolute) + 1);
    db->folder_lock = open(db->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (db->folder_lock < 0) return tsu_fail_errno(err, doing);
    /* A child that a killed daemon was just starting holds the lock for a moment longer. */
    for (int tries = 0; flock(db->folder_lock, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK) return tsu_fail_errno(err, doing);
        if (tries == 20) return tsu_fail(err, TSU_CONFLICT, "", "cannot %s: another tsunamid is using it", doing);
        usleep(25000);
    }
    /* What is in these is swept, so they must be ours. */
    bool fresh = access(tsu_folder_path(db, "tsunamid.db").text, F_OK) != 0;
    static const char *const inner[] = {"blobs", "jobs", "tmp"};
    for (size_t k = 0; k < TSU_COUNT(inner); k++) {
        struct tsu_db_path path = tsu_folder_path(db, inner[k]);
        if (fresh && rmdir(path.text) != 0 && errno != ENOENT)
            return tsu_fail(err, TSU_CONFLICT, "", "cannot %s: it has files in %s/ but no tsunamid.db", doing,
                            inner[k]);
        if (!make_folders(path.text)) return tsu_fail_errno(err, doing);
    }
    return tsu_folder_sync(db->folder, err);
}

/* Removes what the query, given an entry's name, finds no row for. */
static void sweep(struct tsu_db *db, struct tsu_sql *sql, const char *inner, const char *query) {
    DIR *folder = opendir(tsu_folder_path(db, inner).text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.' || tsu_sql_integer(sql, tsu_sql(sql, query, "s", entry->d_name)) || sql->error.code)
            continue;
        char name[300];
        snprintf(name, sizeof name, "%s/%s", inner, entry->d_name);
        tsu_db_remove(tsu_folder_path(db, name).text);
    }
    if (folder) closedir(folder);
}

bool tsu_folder_sweep(struct tsu_db *db, struct tsu_error *err) {
    tsu_blobs_collect(db);
    struct tsu_sql *sql = tsu_read_begin(db);
    sweep(db, sql, "tmp", "SELECT 1 WHERE ? IS NULL");
    sweep(db, sql, "blobs", "SELECT 1 FROM blobs WHERE hash = ?");
    sweep(db, sql, "jobs",
          "SELECT 1 FROM jobs WHERE id = substr(?1, 1, 16) AND id || '-' || attempts = ?1 AND pois_final");
    return tsu_read_end(db, err);
}
