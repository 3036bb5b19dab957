// Turns the requests of protocol.h into calls of the kernel.
#include "gateware/sim/daemon/client.h"

#include <cerrno>

extern "C" {
#include "transports/fpga/simulated/packet.h"
}

namespace strata::sim
{
namespace
{

// In a time that says nothing of where they differ.
bool are_equal(const strata_fpga_secret &a, const strata_fpga_secret &b)
{
    unsigned difference = 0;
    for (size_t i = 0; i < sizeof a.bytes; i++)
        difference |= a.bytes[i] ^ b.bytes[i];
    return difference == 0;
}

} // namespace

Client::Client(Machine &machine, File socket) : machine_(machine), socket_(std::move(socket))
{
}

int Client::socket() const
{
    return socket_.number();
}

bool Client::is_in_job() const
{
    return doorbells_ != nullptr;
}

void Client::admit(const strata_sim_request &request, strata_sim_reply &reply, File &file)
{
    refuse_unless(request.number < machine_.kernels.size(), EINVAL);
    if (request.call != STRATA_SIM_OBSERVE) {
        refuse_unless(request.call == STRATA_SIM_ATTACH &&
                          are_equal(request.secret, machine_.secret),
                      EACCES);
        file = File::anonymous(sizeof *doorbells_);
        doorbells_ = std::reinterpret_pointer_cast<strata_sim_doorbells>(
            map_file(file, 0, sizeof *doorbells_));
    }
    kernel_ = &machine_.kernels[request.number];
    reply.number = machine_.kernels.size();
    reply.info = kernel_->describe();
}

void Client::answer_member(const strata_sim_request &request, strata_sim_reply &reply, File &file)
{
    switch (request.call) {
    case STRATA_SIM_JOIN:
        kernel_->join(user_, request.secret);
        break;
    case STRATA_SIM_RESERVE_CHANNELS:
        reply.channels = kernel_->reserve_channels(user_, request.number);
        break;
    case STRATA_SIM_OPEN_CHANNEL:
        kernel_->open_channel(user_, request.number, request.peer);
        break;
    case STRATA_SIM_CLOSE_CHANNEL:
        kernel_->close_channel(user_, request.number);
        break;
    case STRATA_SIM_REGISTER:
        reply.memory = kernel_->register_memory(user_, std::exchange(file, File()), request.range,
                                                request.number);
        break;
    case STRATA_SIM_DEREGISTER:
        kernel_->deregister_memory(user_, request.number);
        break;
    case STRATA_SIM_ALLOCATE_MEMORY:
        reply.memory = kernel_->allocate_memory(user_, request.range.size, request.number);
        break;
    case STRATA_SIM_MAP_MEMORY:
        file = kernel_->memory_file(user_, request.number);
        break;
    case STRATA_SIM_OPEN_QUEUE:
        reply.number = kernel_->open_queue(user_, request.number, request.queue_flags, file);
        break;
    case STRATA_SIM_CLOSE_QUEUE:
        kernel_->close_queue(user_, request.number);
        break;
    case STRATA_SIM_OPEN_STORE_WINDOW:
        kernel_->open_store_window(user_, request.number);
        break;
    case STRATA_SIM_OPEN_GROUP:
        reply.group = kernel_->open_group(user_, request.number, request.result_line);
        break;
    case STRATA_SIM_CLOSE_GROUP:
        kernel_->close_group(user_, request.number);
        break;
    case STRATA_SIM_REPORT_GROUP:
        reply.group_report = kernel_->report_group(user_, request.number);
        break;
    case STRATA_SIM_LEAVE:
        clean_up();
        machine_.world.flush_files();
        break;
    default:
        throw Refusal{EINVAL};
    }
}

// `file` holds what came with the request, and then what goes with the reply.
void Client::answer(const strata_sim_request &request, strata_sim_reply &reply, File &file)
{
    if (!kernel_) {
        admit(request, reply, file);
    } else if (request.call == STRATA_SIM_READ_COUNTERS) {
        reply.counters = kernel_->read_counters();
    } else if (request.call == STRATA_SIM_INSPECT_QUEUE) {
        reply.queue = kernel_->inspect_queue(request.number);
    } else if (request.call == STRATA_SIM_INSPECT_CHANNEL) {
        reply.channel = kernel_->inspect_channel(request.number);
    } else if (request.call == STRATA_SIM_SURVEY_MEMORY) {
        reply.memory_use = kernel_->survey_memory();
    } else {
        refuse_unless(is_in_job(), EACCES);
        answer_member(request, reply, file);
    }
}

bool Client::serve()
{
    strata_sim_request request;
    int received;
    bool is_whole = strata_packet_receive(socket(), &request, sizeof request, &received);
    File file(received);
    if (!is_whole) return false;
    if (request.call == STRATA_SIM_WAKE) return true;

    strata_sim_reply reply{};
    try {
        answer(request, reply, file);
    } catch (const Refusal &refusal) {
        reply.error = refusal.error;
        file = File();
    }
    return strata_packet_send(socket(), &reply, sizeof reply, file.number()) && kernel_;
}

void Client::clean_up()
{
    if (kernel_) kernel_->leave(user_);
}

void Client::take_doorbells()
{
    if (!doorbells_) return;
    // Pairs with the store in the client's write_doorbell.
    uint32_t written = __atomic_load_n(&doorbells_->written, __ATOMIC_ACQUIRE);
    if (written - taken_ > STRATA_SIM_WRITES) taken_ = written;
    for (; taken_ != written && !kernel_->is_bus_congested(); taken_++) {
        // A copy, so that what is checked is what is used.
        const strata_sim_write write = doorbells_->writes[taken_ % STRATA_SIM_WRITES];
        kernel_->write_doorbell(user_, write);
    }
    // Pairs with its load there.
    __atomic_store_n(&doorbells_->taken, taken_, __ATOMIC_RELEASE);
}

bool Client::set_asleep(bool is_asleep)
{
    if (!doorbells_) return false;
    // These pair with the store and the exchange in the client's write_doorbell.
    __atomic_store_n(&doorbells_->is_asleep, is_asleep, __ATOMIC_SEQ_CST);
    return __atomic_load_n(&doorbells_->written, __ATOMIC_SEQ_CST) != taken_;
}

} // namespace strata::sim
