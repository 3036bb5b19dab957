// Groups of the collectives application, as the kernel sets them up and as processes use them.
#ifndef STRATA_TB_GROUP_H
#define STRATA_TB_GROUP_H

#include "gateware/tb/card/window.h"

namespace strata::tb
{

using Elements = std::vector<uint64_t>;

// Gives peers in the domain a part of the application block, and returns its key.
uint32_t add_application_region(Host &host, uint64_t offset, uint64_t bytes, uint8_t rights,
                                uint16_t domain = OUR_DOMAIN);

class Group
{
  public:
    // It takes the queue's domain, and a line of its first page.
    Group(Host &owner, uint8_t number, Queue &counter);
    void close();

    void write(uint32_t offset, uint64_t value);
    void set_step(unsigned number, const strata_nic_group_step &step);
    void start(unsigned reduction = 0, const Elements &elements = {});
    bool is_done() const;
    const strata_nic_group_result &result() const;
    Elements elements(size_t count) const;
    strata_nic_group_report report();

    Host &host;
    Queue &queue;
    const uint8_t index;
    uint32_t key;
    uint16_t round = 0;

  private:
    void set(uint8_t flags);
    unsigned line() const;
};

// Hosts with a channel between every two, and a queue each, in one domain.
struct Mesh {
    Mesh(Rig &rig, const std::vector<Host *> &members, uint16_t domain = OUR_DOMAIN);

    // A group on each of the first `members` hosts, with the steps that the library would give it.
    std::vector<Group> form(uint8_t index, size_t members);

    std::vector<Host *> hosts;
    std::vector<Queue *> queues;
    std::vector<std::vector<uint16_t>> channels; // from one to another
};

std::vector<Host *> add_hosts(Rig &rig, unsigned count, const sim::CardOptions &options);

} // namespace strata::tb

#endif
