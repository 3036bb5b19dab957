// How the switch mistreats frames, and the syntax of SHMEM_FPGA_FAULTS.
#ifndef STRATA_SIM_FAULTS_H
#define STRATA_SIM_FAULTS_H

#include <cstdint>
#include <string_view>

namespace strata::sim
{

// What is wrong with a link, as its station sees it.
enum class Breakage {
    NONE,
    SILENT,    // it carries nothing, though it keeps its carrier
    UNPLUGGED, // it has no carrier either
    MUTE,      // what the station sends is lost
    DEAF,      // what is sent to the station is lost
};

constexpr uint64_t BOTH_PORTS = UINT64_MAX;

struct Faults {
    double drop = 0, duplicate = 0, reorder = 0, corrupt = 0; // chances, for each frame
    uint64_t seed = 1;
    uint64_t cut = UINT64_MAX;       // once the switch has taken this many frames,
    uint64_t link = 1;               // this station's link
    uint64_t port = BOTH_PORTS;      // on this rail
    Breakage how = Breakage::SILENT; // breaks for good
    double mark = 0;                 // the chance, for a frame that may be marked
};

// Takes "drop=0.02:corrupt=1%:seed=7" and the like; empty text means no faults. Throws
// std::invalid_argument, whose text is "<cause>; <remedy>".
Faults parse_faults(std::string_view text);

} // namespace strata::sim

#endif
