/* How the daemon was asked to run. */
#pragma once
#include "formats/file.h"

struct tsu_config {
    const char *listen;
    struct tsu_path state_dir;
};

/* Exits by itself for --help, --version and a mistake. */
void tsu_config_read(int argc, char **argv, struct tsu_config *config);

/* A socket listening on HOST:PORT, or -1. With port 0 the system chooses; `bound` gets the address in any case. */
int tsu_listen_on(const char *address, char *bound, size_t size, struct tsu_error *err);
