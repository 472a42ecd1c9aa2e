/* tsunamid: takes scenarios over HTTP, queues them, and has workers run them. */
#include "daemon/bundled.h"
#include "daemon/config.h"
#include "daemon/log.h"
#include "daemon/scheduler.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

/* Blocks the signals that stop the daemon, in this thread and all that it starts, and returns them. */
static sigset_t prepare_process(void) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGHUP);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file over its limit is then a failed write */
    signal(SIGCHLD, SIG_DFL);
    struct rlimit files; /* a stream takes two */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* Workers share the cores, so a thread with nothing to do should soon sleep. */
    setenv("GOMP_SPINCOUNT", "3000", 0);
    json_object_seed(0);
    return stops;
}

int main(int argc, char **argv) {
    struct tsu_config config;
    tsu_config_read(argc, argv, &config);
    sigset_t stops = prepare_process();

    struct tsu_error err;
    char address[80];
    int socket_fd = tsu_listen_on(config.listen, address, sizeof address, &err);
    struct tsu_db *db = socket_fd < 0 ? NULL : tsu_db_open(config.state_dir.text, &err);
    struct tsu_scheduler *scheduler = db ? tsu_scheduler_start(db, &err) : NULL;
    struct tsu_api *api =
        scheduler ? tsu_api_new(db, tsu_scheduler_host(scheduler), &tsu_default_api_limits, &err) : NULL;
    bool ok = api && tsu_bundled_install(api, &err) && tsu_api_serve(api, socket_fd, &err);
    if (ok) {
        tsu_log("listening on http://%s, with its state in %s", address, config.state_dir.text);
        sd_notifyf(0, "READY=1\nSTATUS=Listening on %s", address);
        int received;
        sigwait(&stops, &received);
        sd_notify(0, "STOPPING=1");
    } else {
        tsu_log("%s", err.message);
    }
    tsu_api_free(api);
    tsu_scheduler_stop(scheduler);
    tsu_db_close(db);
    return ok ? 0 : 1;
}
