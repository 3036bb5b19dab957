/* A library to preload that makes libfabric's TCP provider, on loopback, pose as a card. It demands
 * what the card's provider would, takes the liberties that it may, and aborts when a rule is
 * broken. STRATA_TEST_MIMIC names the card. */
#ifndef STRATA_TESTS_OFI_MIMIC_H
#define STRATA_TESTS_OFI_MIMIC_H

#include <rdma/fi_atomic.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                          \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "mimic: %s: not true that %s\n", __func__, #condition); \
            abort();                                                                \
        }                                                                           \
    } while (0)

struct mimic_card {
    const char *name;
    int mr_mode;
    size_t key_size;
    size_t iov_limit;
    size_t inject_size;
    bool completes_early; /* a write completes before it arrives */
    bool reorders;        /* writes overtake each other, and there is no wait descriptor */
};
extern const struct mimic_card *mimic_card;

enum { MIMIC_LARGEST_TRANSFER = 256 * 1024, MIMIC_ADDRESS_BITS = 48 };

/* Also its own descriptor. */
struct mimic_mr {
    struct fid_mr mr;
    struct fid_mr *real;
    const char *base;
    size_t size;
    uint64_t access;
    struct fid *endpoint;
    bool is_enabled;
};

/* Take over objects that the real provider has just opened. */
void mimic_adopt_endpoint(struct fid_ep *endpoint);
void mimic_adopt_cq(struct fid_cq *cq);

/* Counts the registrations that are bound to an endpoint. */
void mimic_count_binding(struct fid *endpoint, int change);

#endif
