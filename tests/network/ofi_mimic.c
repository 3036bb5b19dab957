/* The mimic's offers, domain and registrations. */
#include "ofi_mimic.h"

#include <dlfcn.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <string.h>

#define BASIC (FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY)
#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libfabric.so.1", RTLD_NOW), #name))

enum { RAW_KEY_SIZE = 24 };

/* No real provider has the modes of the last one all at once. */
static const struct mimic_card cards[] = {
    {"verbs;ofi_rxm", BASIC | FI_MR_LOCAL, 8, 4, 64, .completes_early = true},
    {"cxi", FI_MR_ENDPOINT | FI_MR_ALLOCATED, 4, 1, 48, .reorders = true},
    {"efa", BASIC | FI_MR_LOCAL, 8, 4, 0, .reorders = true},
    {"opx", BASIC | FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_RAW, RAW_KEY_SIZE, 1, 16, false, false},
};
const struct mimic_card *mimic_card;

static struct fi_info *real_offers[3]; /* by richness() */
static struct fi_ops_fabric real_fabric_ops, fabric_ops;
static struct fi_ops_domain real_domain_ops, domain_ops;
static struct fi_ops real_domain_fid_ops, domain_fid_ops;
static struct fi_ops_mr real_mr_ops, mr_ops;
static atomic_int open_count; /* of registrations and mapped keys */

static int richness(const struct fi_info *info)
{
    return !!(info->caps & FI_RMA) + !!(info->caps & FI_ATOMIC);
}

static int close_mr(struct fid *fid)
{
    struct mimic_mr *mr = (struct mimic_mr *)fid;
    if (mr->endpoint != NULL) mimic_count_binding(mr->endpoint, -1);
    REQUIRE(fi_close(&mr->real->fid) == 0);
    open_count--;
    mr->is_enabled = false;
    free(mr);
    return 0;
}

static int bind_mr(struct fid *fid, struct fid *endpoint, uint64_t flags)
{
    struct mimic_mr *mr = (struct mimic_mr *)fid;
    REQUIRE((mimic_card->mr_mode & FI_MR_ENDPOINT) && !mr->is_enabled && flags == 0);
    mr->endpoint = endpoint;
    mimic_count_binding(endpoint, 1);
    return 0;
}

static int control_mr(struct fid *fid, int command, void *argument)
{
    struct mimic_mr *mr = (struct mimic_mr *)fid;
    if (command == FI_ENABLE) {
        REQUIRE(mr->endpoint != NULL);
        mr->is_enabled = true;
        if (!(mimic_card->mr_mode & FI_MR_RAW)) mr->mr.key = mr->real->key;
        return 0;
    }
    struct fi_mr_raw_attr *raw = argument;
    REQUIRE(command == FI_GET_RAW_MR && mr->is_enabled && *raw->key_size >= RAW_KEY_SIZE);
    const uint64_t words[] = {0, (uintptr_t)mr->base, mr->real->key};
    memcpy(raw->raw_key, words, sizeof(words));
    *raw->key_size = RAW_KEY_SIZE;
    *raw->base_addr = (uintptr_t)mr->base;
    return 0;
}

static int register_memory(struct fid *domain, const void *base, size_t size, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **result,
                           void *context)
{
    static struct fi_ops ops = {
        .size = sizeof(ops), .close = close_mr, .bind = bind_mr, .control = control_mr};
    /* The key holds the base, so that a peer can turn an address into the real provider's offset.
     */
    static _Atomic uint64_t serial;
    if (mimic_card->mr_mode & FI_MR_PROV_KEY)
        key = ++serial << MIMIC_ADDRESS_BITS | (uintptr_t)base;
    else
        REQUIRE(key >> (8 * mimic_card->key_size) == 0);

    struct mimic_mr *mr = malloc(sizeof(*mr));
    REQUIRE(mr != NULL && size > 0);
    *mr = (struct mimic_mr){
        .mr = {.fid = {.fclass = FI_CLASS_MR, .ops = &ops}, .mem_desc = mr},
        .base = base,
        .size = size,
        .access = access,
        .is_enabled = !(mimic_card->mr_mode & FI_MR_ENDPOINT),
    };
    REQUIRE(real_mr_ops.reg(domain, base, size, access, offset, key, flags, &mr->real, context) ==
            0);
    mr->mr.key = mr->is_enabled ? key : FI_KEY_NOTAVAIL;
    open_count++;
    *result = &mr->mr;
    return 0;
}

static int control_domain(struct fid *domain, int command, void *argument)
{
    (void)domain;
    REQUIRE(mimic_card->mr_mode & FI_MR_RAW);
    open_count += command == FI_UNMAP_KEY ? -1 : 1;
    if (command == FI_UNMAP_KEY) return 0;
    struct fi_mr_map_raw *map = argument;
    REQUIRE(command == FI_MAP_RAW_MR && map->key_size == RAW_KEY_SIZE);
    uint64_t words[3];
    memcpy(words, map->raw_key, sizeof(words));
    REQUIRE(words[1] == map->base_addr);
    *map->key = words[2];
    return 0;
}

static int close_domain(struct fid *domain)
{
    REQUIRE(open_count == 0);
    REQUIRE(real_domain_fid_ops.close(domain) == 0);
    return 0;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    struct fi_info *real = real_offers[richness(info)];
    REQUIRE(!(info->tx_attr->op_flags & FI_INJECT_COMPLETE)); /* EFA refuses it here */
    real->tx_attr->op_flags = info->tx_attr->op_flags;
    int code = real_domain_ops.endpoint(domain, real, endpoint, context);
    if (code == 0) mimic_adopt_endpoint(*endpoint);
    return code;
}

static int open_cq(struct fid_domain *domain, struct fi_cq_attr *attributes, struct fid_cq **cq,
                   void *context)
{
    if (mimic_card->reorders && attributes->wait_obj != FI_WAIT_NONE) return -FI_ENOSYS;
    int code = real_domain_ops.cq_open(domain, attributes, cq, context);
    if (code == 0) mimic_adopt_cq(*cq);
    return code;
}

static int query_atomic(struct fid_domain *domain, enum fi_datatype type, enum fi_op op,
                        struct fi_atomic_attr *found, uint64_t flags)
{
    if (op == FI_BXOR) return -FI_EOPNOTSUPP;
    return real_domain_ops.query_atomic(domain, type, op, found, flags);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **result,
                       void *context)
{
    int code = real_fabric_ops.domain(fabric, real_offers[richness(info)], result, context);
    if (code != 0) return code;
    struct fid_domain *domain = *result;
    domain_ops = real_domain_ops = *domain->ops;
    domain_ops.endpoint = open_endpoint;
    domain_ops.cq_open = open_cq;
    domain_ops.query_atomic = query_atomic;
    domain->ops = &domain_ops;
    mr_ops = real_mr_ops = *domain->mr;
    mr_ops.reg = register_memory;
    domain->mr = &mr_ops;
    domain_fid_ops = real_domain_fid_ops = *domain->fid.ops;
    domain_fid_ops.close = close_domain;
    domain_fid_ops.control = control_domain;
    domain->fid.ops = &domain_fid_ops;
    return 0;
}

/* libfabric's own calls of this and of fi_getinfo may come here too, and pass through. */
int fi_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **fabric, void *context)
{
    if (mimic_card == NULL || strcmp(attributes->prov_name, mimic_card->name) != 0)
        return REAL(fi_fabric)(attributes, fabric, context);
    int code = REAL(fi_fabric)(real_offers[0]->fabric_attr, fabric, context);
    if (code != 0) return code;
    fabric_ops = real_fabric_ops = *(*fabric)->ops;
    fabric_ops.domain = open_domain;
    (*fabric)->ops = &fabric_ops;
    return 0;
}

static void rename_as(char **name, const char *text)
{
    free(*name);
    *name = strdup(text);
}

static struct fi_info *disguise(const struct fi_info *real, const char *device)
{
    struct fi_info *offer = REAL(fi_dupinfo)(real);
    rename_as(&offer->fabric_attr->prov_name, mimic_card->name);
    rename_as(&offer->domain_attr->name, device);
    offer->mode = FI_CONTEXT2;
    offer->domain_attr->mr_mode = mimic_card->mr_mode;
    offer->domain_attr->mr_key_size = mimic_card->key_size;
    offer->ep_attr->max_msg_size = MIMIC_LARGEST_TRANSFER;
    offer->tx_attr->iov_limit = mimic_card->iov_limit;
    offer->tx_attr->inject_size = mimic_card->inject_size;
    if (mimic_card->reorders) offer->tx_attr->msg_order = 0;
    return offer;
}

static bool is_tcp_on_loopback(const struct fi_info *offer)
{
    const struct sockaddr_in *address = offer->src_addr;
    return strcmp(offer->fabric_attr->prov_name, "tcp;ofi_rxm") == 0 && address != NULL &&
           address->sin_family == AF_INET && address->sin_addr.s_addr == htonl(INADDR_LOOPBACK);
}

/* Offers two cards, after all that the real library offers. */
int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **offers)
{
    int code = REAL(fi_getinfo)(version, node, service, flags, hints, offers);
    if (code != 0 || flags != 0 || hints == NULL || !(hints->mode & FI_CONTEXT2)) return code;

    const char *name = getenv("STRATA_TEST_MIMIC");
    for (size_t i = 0; i < sizeof(cards) / sizeof(cards[0]); i++)
        if (name != NULL && strncmp(cards[i].name, name, strlen(name)) == 0) mimic_card = &cards[i];
    REQUIRE(mimic_card != NULL);
    REQUIRE((hints->domain_attr->mr_mode & mimic_card->mr_mode) == mimic_card->mr_mode);

    const struct fi_info *real = NULL;
    struct fi_info **end = offers;
    for (; *end != NULL; end = &(*end)->next)
        if (real == NULL && is_tcp_on_loopback(*end)) real = *end;
    REQUIRE(real != NULL && richness(real) == richness(hints));
    if (real_offers[richness(real)] == NULL) real_offers[richness(real)] = REAL(fi_dupinfo)(real);
    *end = disguise(real, "card0");
    (*end)->next = disguise(real, "card1");
    return 0;
}
