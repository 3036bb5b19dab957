/* The steps by which a group of cards combines its members' elements. The whole-card tests and the
 * benchmark use this too. */
#ifndef STRATA_TRANSPORTS_FPGA_GROUP_PLAN_H
#define STRATA_TRANSPORTS_FPGA_GROUP_PLAN_H

#include "gateware/abi/strata_nic_abi.h"

/* One box for each doubling, and one for those left over. */
enum { STRATA_FPGA_MOST_MEMBERS = 1 << STRATA_NIC_GROUP_BOXES };

struct strata_fpga_plan {
    unsigned count;
    struct strata_fpga_planned_step {
        uint8_t action; /* STRATA_NIC_STEP_SEND, _COMBINE or _TAKE */
        uint8_t box;
        int member; /* at the other end */
    } steps[STRATA_NIC_GROUP_STEPS];
};

/* For 2 to STRATA_FPGA_MOST_MEMBERS members. */
struct strata_fpga_plan strata_fpga_plan_group(int members, int own);

#endif
