/* The parts of oshinfo. */
#ifndef STRATA_TOOLS_OSHINFO_H
#define STRATA_TOOLS_OSHINFO_H

#include "core/info.h"
#include "tools/oshrun/binding.h"

/* Where one partition would land on a run of PEs that fare alike. */
struct strata_landing {
    int partition;
    bool is_default;
    int first_pe;
    int last_pe;
    shmem_space_config_t obtained;
    struct strata_nodes nodes;
    bool is_transparent;
    bool is_substitute;
    struct strata_reason because;
};

struct strata_forecast {
    int pe_count;
    size_t count;
    struct strata_landing *landings;
    bool would_start;
    struct strata_reason refusal; /* if it would not */
};

/* For a job on this machine, under the present environment. */
struct strata_forecast strata_forecast(const struct strata_machine *machine,
                                       enum strata_binding binding, int pe_count);

struct strata_measurement {
    int node;
    int threads;
    size_t size;
    size_t page_size;
    double bandwidth;             /* MiB/s */
    double latency;               /* ns */
    struct strata_reason failure; /* empty if there are figures */
};

/* Times every node that may be used, over `size` bytes or with 0 a size that outruns the caches. */
struct strata_measurement *strata_measure(const struct strata_machine *machine, size_t size,
                                          size_t *count);

struct strata_report {
    const char *library_folder;
    struct strata_forecast forecast;
    struct strata_measurement *measurements; /* NULL if none were asked for */
    size_t measurement_count;
};

void strata_print_json(const struct strata_report *report);

#endif
