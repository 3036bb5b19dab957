// The windows in which a process's stores become puts. Each belongs to one of its queues.
#include "gateware/sim/daemon/kernel.h"

#include <cerrno>
#include <cstring>

namespace strata::sim
{

void Kernel::bind_window(uint8_t window, strata_nic_binding binding)
{
    binding.index = window;
    uint64_t word;
    std::memcpy(&word, &binding, sizeof word);
    registers_.write(STRATA_NIC_WINDOW_SET, word);
    // The read makes sure that the card has taken the write.
    registers_.read(STRATA_NIC_WINDOW_REPORT);
    open_windows_[window] = binding.flags != 0;
}

void Kernel::open_store_window(const User &user, uint32_t queue)
{
    refuse_unless(has(STRATA_NIC_OPTION_LOAD_STORE) && queue < queues_.size() &&
                      queues_[queue].owner == &user,
                  EINVAL);
    refuse_unless(!queues_[queue].window, EBUSY);
    refuse_unless(!open_windows_.all(), ENOSPC);
    uint8_t window = 0;
    while (open_windows_[window])
        window++;

    strata_nic_binding binding{};
    binding.flags = STRATA_NIC_BINDING_HOST;
    binding.domain = user.domain->number;
    binding.queue_index = queue;
    binding.epoch = queues_[queue].epoch;
    bind_window(window, binding);
    queues_[queue].window = window;
}

void Kernel::close_store_window(Queue &queue)
{
    if (queue.window) bind_window(*queue.window, {});
    queue.window.reset();
}

void Kernel::store(const Queue &queue, const strata_sim_write &write)
{
    constexpr uint32_t WORD = sizeof(uint64_t);
    if (!queue.window || write.offset >= STRATA_NIC_WINDOW_BYTES || write.size == 0 ||
        write.size > WORD - write.offset % WORD)
        return;
    card_.bus.window_store(*queue.window * STRATA_NIC_WINDOW_BYTES + write.offset, write.data,
                           write.size);
}

} // namespace strata::sim
