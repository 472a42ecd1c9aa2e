#include "daemon/config.h"

#include <getopt.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] = "usage: tsunamid [--listen HOST:PORT] [--state-dir DIR]\n"
                            "\n"
                            "Forecasts tsunamis from scenarios that it takes over HTTP.\n"
                            "\n"
                            "  --listen HOST:PORT  a loopback address; 127.0.0.1:8642 by default\n"
                            "  --state-dir DIR     where jobs and grids are kept; by default $STATE_DIRECTORY,\n"
                            "                      $XDG_STATE_HOME/tsunamid or ~/.local/state/tsunamid\n"
                            "  --help, --version\n";

static struct tsu_path default_state_dir(void) {
    static const char *const places[][2] = {
        {"STATE_DIRECTORY", ""}, {"XDG_STATE_HOME", "tsunamid"}, {"HOME", ".local/state/tsunamid"}};
    for (size_t k = 0; k < TSU_COUNT(places); k++) {
        const char *folder = getenv(places[k][0]);
        if (folder && *folder) return tsu_path_in(folder, places[k][1]);
    }
    return tsu_path_in(".", "tsunamid-state");
}

void tsu_config_read(int argc, char **argv, struct tsu_config *config) {
    static const struct option options[] = {{"listen", required_argument, NULL, 'l'},
                                            {"state-dir", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    *config = (struct tsu_config){.listen = "127.0.0.1:8642", .state_dir = default_state_dir()};
    int option;
    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1 && option != '?') {
        if (option == 'l') config->listen = optarg;
        if (option == 's') snprintf(config->state_dir.text, sizeof config->state_dir.text, "%s", optarg);
        if (option == 'h' || option == 'v') {
            fputs(option == 'h' ? USAGE : "tsunamid " TSU_VERSION "\n", stdout);
            exit(0);
        }
    }
    if (option == -1 && optind == argc) return;
    fputs(USAGE, stderr);
    exit(2);
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
    return address->sa_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static struct addrinfo *resolve(const char *address, struct tsu_error *err) {
    const char *colon = strrchr(address, ':');
    size_t digits = colon ? strlen(colon + 1) : 0;
    if (!digits || digits > 5 || strspn(colon + 1, "0123456789") != digits || strtol(colon + 1, NULL, 10) > 65535) {
        tsu_error_set(err, TSU_INVALID, "", "expected HOST:PORT to listen on, got \"%s\"", address);
        return NULL;
    }
    char host[256];
    int bracket = address[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    struct addrinfo *found = NULL, wanted = {.ai_family = bracket ? AF_INET6 : AF_INET,
                                             .ai_socktype = SOCK_STREAM,
                                             .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, colon + 1, &wanted, &found);
    if (status != 0) tsu_error_set(err, TSU_INVALID, "", "cannot listen on %s: %s", address, gai_strerror(status));
    return status == 0 ? found : NULL;
}

static bool describe_socket(int fd, char *text, size_t size) {
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    char host[64], port[8];
    if (getsockname(fd, (struct sockaddr *)&address, &length) != 0 ||
        getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    snprintf(text, size, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return true;
}

int tsu_listen_on(const char *address, char *bound, size_t size, struct tsu_error *err) {
    struct addrinfo *found = resolve(address, err);
    if (!found) return -1;
    char doing[300];
    snprintf(doing, sizeof doing, "listen on %s", address);
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), yes = 1;
    bool ok =
        is_loopback(found->ai_addr) ||
        tsu_fail(err, TSU_FORBIDDEN, "", "cannot %s: with no access tokens, only loopback addresses are served", doing);
    ok = ok && ((fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                 bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
                 describe_socket(fd, bound, size)) ||
                tsu_fail_errno(err, doing));
    freeaddrinfo(found);
    if (!ok && fd >= 0) close(fd);
    return ok ? fd : -1;
}
