/* The daemon listens on loopback alone, but a web page that its user visits can reach that too: directly, or through
 * a name that resolves to it. The browser then sends a foreign Origin or Host. */
#include "api/request.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

static bool is_loopback_host(const char *host) {
    char name[64];
    const char *bracket = strchr(host, ']');
    size_t size = host[0] == '[' && bracket ? (size_t)(bracket - host) + 1 : strcspn(host, ":");
    if (size >= sizeof name ||
        (host[size] && (host[size] != ':' || host[size + 1 + strspn(host + size + 1, "0123456789")])))
        return false;
    snprintf(name, size + 1, "%s", host);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool tsu_access_check(const struct tsu_request *request, struct tsu_error *err) {
    const char *host = tsu_header(request, MHD_HTTP_HEADER_HOST), *origin = tsu_header(request, MHD_HTTP_HEADER_ORIGIN);
    if (host && !is_loopback_host(host))
        return tsu_fail(err, TSU_FORBIDDEN, "",
                        "expected the Host to be localhost or a loopback address, got \"%.100s\"", host);
    const char scheme[] = "http://";
    if (origin &&
        !(host && strncmp(origin, scheme, strlen(scheme)) == 0 && strcasecmp(origin + strlen(scheme), host) == 0))
        return tsu_fail(err, TSU_FORBIDDEN, "", "pages from the origin \"%.100s\" may not use this service", origin);
    return true;
}
