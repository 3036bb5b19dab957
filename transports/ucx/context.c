/* Starts UCP, and works out what it can be trusted with. */
#include "transports/ucx/ucx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct strata_ucx strata_ucx;

void *strata_ucx_refuse(struct strata_reason *why, const char *call, ucs_status_t status,
                        const char *remedy)
{
    snprintf(why->text, sizeof why->text, "%s failed (%s); %s", call, ucs_status_string(status),
             remedy);
    return NULL;
}

/* The user's own UCX_ variable always wins. */
static void set_default(ucp_config_t *config, const char *variable, const char *name,
                        const char *value)
{
    if (!getenv(variable)) ucp_config_modify(config, name, value);
}

static bool is_at_least(unsigned wanted_minor)
{
    unsigned major, minor, release;
    ucp_get_version(&major, &minor, &release);
    return major > 1 || minor >= wanted_minor;
}

/* Leaves time-outs to the relay. A blocking connect to a lost host would stop its clock, and TCP's
 * keepalive would end the job after half a minute whatever SHMEM_PEER_TIMEOUT says. */
static void configure_tcp(ucp_config_t *config)
{
    /* From 1.17 a transport's setting is named with its prefix, and before that without. */
    bool has_prefix = is_at_least(17);
    set_default(config, "UCX_TCP_CONN_NB", has_prefix ? "TCP_CONN_NB" : "CONN_NB", "y");
    set_default(config, "UCX_TCP_KEEPIDLE", has_prefix ? "TCP_KEEPIDLE" : "KEEPIDLE", "inf");
}

static ucs_status_t make_context(const struct strata_fabric_host *host, bool has_tcp)
{
    ucp_config_t *config;
    ucs_status_t status = ucp_config_read(NULL, NULL, &config);
    if (status != UCS_OK) return status;
    /* UCX's shared memory would join virtual nodes, and leaves files behind a killed job. */
    set_default(config, "UCX_TLS", "TLS", "^sm");
    if (host->is_one_machine) set_default(config, "UCX_NET_DEVICES", "NET_DEVICES", "lo");
    if (has_tcp) configure_tcp(config);

    ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES |
                                         UCP_PARAM_FIELD_MT_WORKERS_SHARED |
                                         UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                           .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP,
                           .mt_workers_shared = 1,
                           .estimated_num_eps = (size_t)host->pe_count};
    if (host->may_offload)
        params.features |= UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64;
    status = ucp_init(&params, config, &strata_ucx.context);
    ucp_config_release(config);
    return status;
}

/* Before 1.14, UCP tells which transports it has only in its report. Gives the first
 * "transport/device" there that starts with `prefix`. */
static bool find_resource(const char *prefix, char *name, size_t size)
{
    char *report = NULL;
    size_t length;
    FILE *stream = open_memstream(&report, &length);
    if (!stream) return false;
    ucp_context_print_info(strata_ucx.context, stream);
    fclose(stream);
    const char *found = strstr(report, prefix);
    if (found) snprintf(name, size, "%.*s", (int)strcspn(found + 1, " \n"), found + 1);
    free(report);
    return found != NULL;
}

/* UCP warns of settings that no transport takes, so without TCP it is started again. */
static ucs_status_t start(const struct strata_fabric_host *host)
{
    ucs_status_t status = make_context(host, true);
    if (status != UCS_OK || find_resource(" tcp/", NULL, 0)) return status;
    ucp_cleanup(strata_ucx.context);
    return make_context(host, false);
}

/* False if none leaves the machine. */
static bool find_best_resource(char *name, size_t size)
{
    static const char *const transports[] = {" dc_", " rc_", " ugni_rdma", " ud_", " srd", " tcp/"};
    enum { WITH_RMA = 3 };
    for (size_t i = 0; i < STRATA_COUNT(transports); i++) {
        strata_ucx.is_hardware = i < WITH_RMA;
        if (find_resource(transports[i], name, size)) return true;
    }
    return false;
}

/* GCC 12.2 miscompiles the fetching and, or and xor of UCX's self and shared-memory transports: the
 * old value overwrites the operand. Debian 12's UCX is such a build, and no version number tells
 * which others are, so the relay makes those three from compare-swap. */
static void list_atomics(struct strata_fabric_traits *traits)
{
    const unsigned bitwise = 1 << STRATA_AND | 1 << STRATA_OR | 1 << STRATA_XOR;
    const unsigned fetching =
        1 << STRATA_FETCH | 1 << STRATA_SWAP | 1 << STRATA_COMPARE_SWAP | 1 << STRATA_ADD;
    for (int wide = 0; wide < 2; wide++) {
        traits->atomics[wide][false] = 1 << STRATA_ADD | bitwise;
        traits->atomics[wide][true] = fetching;
    }
}

/* From 1.16 an endpoint that promises to survive a lost peer has no atomics at all, and before 1.19
 * no gets by the card. Without the promise a failure still reaches the endpoint's handler, and the
 * job ends either way. */
static ucp_err_handling_mode_t choose_error_mode(const struct strata_fabric_host *host)
{
    return host->may_offload && is_at_least(16) ? UCP_ERR_HANDLING_MODE_NONE
                                                : UCP_ERR_HANDLING_MODE_PEER;
}

static void close_ucx(void)
{
    ucp_cleanup(strata_ucx.context);
}

static bool open_ucx(const struct strata_fabric_host *host, struct strata_fabric_traits *traits,
                     struct strata_reason *why)
{
    static const char remedy[] = "check UCX_TLS and UCX_NET_DEVICES against ucx_info -d";
    strata_ucx = (struct strata_ucx){.host = host, .error_mode = choose_error_mode(host)};
    ucs_status_t status = start(host);
    if (status != UCS_OK) return strata_ucx_refuse(why, "ucp_init", status, remedy) != NULL;

    char resource[48] = "no network device";
    bool has_network = find_best_resource(resource, sizeof resource);
    bool is_hardware = strata_ucx.is_hardware &= has_network;
    *traits = (struct strata_fabric_traits){.is_hardware = is_hardware,
                                            .has_rma = host->may_offload,
                                            .pins_memory = is_hardware,
                                            .largest_transfer = STRATA_GIB};
    snprintf(traits->description, sizeof traits->description, "UCX %s on %s",
             ucp_get_version_string(), resource);
    if (host->may_offload) list_atomics(traits);
    if (is_hardware || (has_network && !host->needs_hardware)) return true;
    snprintf(why->text, sizeof why->text, "%s will not do; %s", traits->description, remedy);
    close_ucx();
    return false;
}

__attribute__((visibility("default"))) const struct strata_fabric STRATA_FABRIC_SYMBOL = {
    .open = open_ucx,
    .close = close_ucx,
    .port_open = strata_ucx_port_open,
    .port_close = strata_ucx_port_close,
    .port_address = strata_ucx_port_address,
    .progress = strata_ucx_progress,
    .arm = strata_ucx_arm,
    .link_open = strata_ucx_link_open,
    .send = strata_ucx_send,
    .memory_open = strata_ucx_memory_open,
    .memory_close = strata_ucx_memory_close,
    .memory_key = strata_ucx_memory_key,
    .key_open = strata_ucx_key_open,
    .key_close = strata_ucx_key_close,
    .put = strata_ucx_put,
    .get = strata_ucx_get,
    .atomic = strata_ucx_atomic,
    .flush = strata_ucx_flush,
    .fence = strata_ucx_fence,
};
