// Keeps a window's credits.
#include "gateware/tb/card/window.h"

namespace strata::tb
{

uint64_t binding_of(uint8_t index, uint8_t flags, const Queue &queue)
{
    return word_of(
        strata_nic_binding{index, flags, queue.config.domain, queue.index, queue.config.epoch, 0});
}

Window::Window(Rig &rig, Host &host, uint8_t number, Queue &counter, uint8_t flags)
    : index(number), queue(counter), rig_(rig), host_(host), made_(queue.status().stored)
{
    host.write(STRATA_NIC_WINDOW_SET, binding_of(index, flags, queue));
    EXPECT(host.read(STRATA_NIC_WINDOW_REPORT) >> index & 1);
}

void Window::close()
{
    host_.write(STRATA_NIC_WINDOW_SET, binding_of(index, 0, queue));
    EXPECT(!(host_.read(STRATA_NIC_WINDOW_REPORT) >> index & 1));
}

uint32_t Window::aim(unsigned pane, uint16_t channel, Place place)
{
    const strata_nic_aim aim{
        channel, static_cast<uint16_t>(place.address / STRATA_NIC_WINDOW_PANE_BYTES), place.key};
    host_.card.bus.window_store(in_bar(0, STRATA_NIC_WINDOW_AIMS + pane * sizeof aim), &aim,
                                sizeof aim);
    return place.address % STRATA_NIC_WINDOW_PANE_BYTES;
}

uint32_t Window::in_bar(unsigned pane, uint32_t offset) const
{
    return index * STRATA_NIC_WINDOW_BYTES + pane * STRATA_NIC_WINDOW_PANE_BYTES + offset;
}

uint64_t Window::on_chip(unsigned pane, uint64_t offset) const
{
    return sim::AxiMaster::address_of(index, pane, offset);
}

void Window::store(unsigned pane, uint32_t offset, const void *data, unsigned length)
{
    rig_.wait("a credit", [&] { return outstanding() < STRATA_NIC_WINDOW_CREDITS; });
    store_regardless(pane, offset, data, length);
}

void Window::store_regardless(unsigned pane, uint32_t offset, const void *data, unsigned length)
{
    host_.card.bus.window_store(in_bar(pane, offset), data, length);
    made_++;
}

void Window::scribble(unsigned pane, Region &region, uint64_t offset, unsigned length)
{
    uint64_t word = rig_.random.next();
    region.expect_copy(offset, &word, length);
    store(pane, region.at(offset).address % STRATA_NIC_WINDOW_PANE_BYTES, &word, length);
}

uint16_t Window::outstanding() const
{
    return made_ - queue.status().stored;
}

void Window::finish()
{
    rig_.wait("a window's stores", [&] { return !outstanding() || queue.status().error; });
    EXPECT_EQ(queue.status().error, STRATA_NIC_ERROR_NONE);
}

} // namespace strata::tb
