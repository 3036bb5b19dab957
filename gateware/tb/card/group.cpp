// Writes to the collectives application's registers and pages.
#include "gateware/tb/card/group.h"

#include <cstring>

extern "C" {
#include "transports/fpga/group_plan.h"
}

namespace strata::tb
{
namespace
{

constexpr unsigned PAGE_LINES = STRATA_NIC_PAGE_BYTES / STRATA_NIC_LINE_BYTES;
constexpr unsigned MOST_POLLS = 10'000;

} // namespace

uint32_t add_application_region(Host &host, uint64_t offset, uint64_t bytes, uint8_t rights,
                                uint16_t domain)
{
    strata_nic_region_config config{};
    config.page_table = (1ULL << STRATA_NIC_APPLICATION_BIT) + offset;
    config.limit = bytes;
    config.key = host.unused_key();
    config.domain = domain;
    config.rights = rights;
    host.set_region(config.key, config);
    return config.key;
}

Group::Group(Host &owner, uint8_t number, Queue &counter)
    : host(owner), queue(counter), index(number)
{
    std::memset(const_cast<strata_nic_group_result *>(&result()), 0, sizeof result());
    host.write(STRATA_NIC_GROUP_RESULT, queue.config.memory + line() * STRATA_NIC_LINE_BYTES);
    set(STRATA_NIC_BINDING_HOST);
    key =
        add_application_region(host, index * STRATA_NIC_GROUP_BOX_BYTES, STRATA_NIC_GROUP_BOX_BYTES,
                               STRATA_NIC_RIGHT_REMOTE_WRITE, queue.config.domain);
}

void Group::set(uint8_t flags)
{
    host.write(STRATA_NIC_GROUP_SET, binding_of(index, flags, queue));
    for (unsigned polls = 0; host.read(STRATA_NIC_GROUP_SET); polls++)
        EXPECT(polls < MOST_POLLS);
}

void Group::close()
{
    set(0);
    host.set_region(key, {});
    host.command(STRATA_NIC_COMMAND_DRAIN);
}

unsigned Group::line() const
{
    return 1 + index % (PAGE_LINES - 1);
}

void Group::write(uint32_t offset, uint64_t value)
{
    host.write(STRATA_NIC_GROUP_PAGES + index * STRATA_NIC_PAGE_BYTES + offset, value);
}

void Group::set_step(unsigned number, const strata_nic_group_step &step)
{
    write(STRATA_NIC_GROUP_STEP + number * sizeof step, word_of(step));
}

void Group::start(unsigned reduction, const Elements &elements)
{
    for (size_t i = 0; i < elements.size(); i++)
        write(STRATA_NIC_GROUP_ELEMENT + 8 * i, elements[i]);
    write(STRATA_NIC_GROUP_START, reduction + 256 * elements.size());
    round++;
}

bool Group::is_done() const
{
    return result().round == round;
}

const strata_nic_group_result &Group::result() const
{
    return reinterpret_cast<strata_nic_group_result &>(
        queue.receipt(line() * STRATA_NIC_LINE_RECEIPTS));
}

Elements Group::elements(size_t count) const
{
    Elements all{result().element0, result().element1, result().element2, result().element3};
    all.resize(count);
    return all;
}

strata_nic_group_report Group::report()
{
    strata_nic_group_report report;
    uint64_t word =
        host.read(STRATA_NIC_GROUP_PAGES + index * STRATA_NIC_PAGE_BYTES + STRATA_NIC_GROUP_REPORT);
    std::memcpy(&report, &word, sizeof report);
    return report;
}

Mesh::Mesh(Rig &rig, const std::vector<Host *> &members, uint16_t domain)
    : hosts(members), channels(hosts.size(), std::vector<uint16_t>(hosts.size()))
{
    for (size_t i = 0; i < hosts.size(); i++) {
        queues.push_back(&hosts[i]->add_queue({8, domain}));
        for (size_t j = 0; j < i; j++) {
            Connection link = rig.connect(*hosts[i], *hosts[j], {domain});
            channels[i][j] = link.near;
            channels[j][i] = link.far;
        }
    }
}

std::vector<Group> Mesh::form(uint8_t index, size_t members)
{
    std::vector<Group> groups;
    // Members of one group need not have the same index.
    for (size_t i = 0; i < members; i++)
        groups.emplace_back(*hosts[i], (index + i) % STRATA_NIC_GROUP_COUNT, *queues[i]);
    for (size_t own = 0; own < members; own++) {
        strata_fpga_plan plan =
            strata_fpga_plan_group(static_cast<int>(members), static_cast<int>(own));
        plan.steps[plan.count - 1].action |= STRATA_NIC_STEP_LAST;
        for (unsigned i = 0; i < plan.count; i++) {
            const auto &step = plan.steps[i];
            groups[own].set_step(
                i, {step.action, step.box, channels[own][step.member], groups[step.member].key});
        }
    }
    return groups;
}

std::vector<Host *> add_hosts(Rig &rig, unsigned count, const sim::CardOptions &options)
{
    std::vector<Host *> hosts;
    while (hosts.size() < count)
        hosts.push_back(&rig.add_host(options));
    return hosts;
}

} // namespace strata::tb
