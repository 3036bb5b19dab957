// Each of the five channels is a queue, and moves by itself.
#include "gateware/sim/axi_master.h"

#include <tuple>

namespace strata::sim
{
namespace
{

void require(bool holds, const char *otherwise)
{
    if (!holds) throw PortViolation(otherwise);
}

bool same(const AxiReadBeat &a, const AxiReadBeat &b)
{
    return std::tie(a.id, a.response, a.last, a.data) == std::tie(b.id, b.response, b.last, b.data);
}

} // namespace

AxiMaster::AxiMaster(const Cycle &now, uint64_t seed) : now_(now), random_(seed)
{
}

void AxiMaster::load(const AxiBurst &burst, BeatHandler on_beat)
{
    ar_.push_back(burst);
    loads_.push_back({burst.id, burst.beats, std::move(on_beat)});
}

void AxiMaster::store(const AxiBurst &burst, const std::vector<AxiWriteBeat> &beats,
                      ResponseHandler on_response)
{
    if (beats.size() != burst.beats) throw std::invalid_argument("a store has the wrong beats");
    aw_.push_back(burst);
    w_.insert(w_.end(), beats.begin(), beats.end());
    stores_.push_back({burst.id, std::move(on_response)});
}

size_t AxiMaster::unanswered() const
{
    return loads_.size() + stores_.size();
}

const AxiTimes &AxiMaster::times() const
{
    return times_;
}

bool AxiMaster::has_offer() const
{
    return !ar_.empty() || !aw_.empty() || !w_.empty();
}

void AxiMaster::drive(LoadStoreInputs &in, double stall)
{
    if (!unanswered()) return;
    auto offer = [&](bool &valid, auto &item, const auto &waiting) {
        if (valid || waiting.empty() || random_.chance(stall)) return;
        valid = true;
        item = waiting.front();
    };
    offer(in.ar_valid, in.ar, ar_);
    offer(in.aw_valid, in.aw, aw_);
    offer(in.w_valid, in.w, w_);
    in.r_ready = takes_answers && !random_.chance(stall);
    in.b_ready = takes_answers && !random_.chance(stall);
}

void AxiMaster::take_beat(const AxiReadBeat &beat)
{
    Load &load = loads_.front();
    require(beat.id == load.id, "a load was answered out of order");
    require(beat.last == (--load.beats_left == 0), "a load has the wrong number of beats");
    times_.data_left = now_;
    BeatHandler on_beat = load.on_beat;
    if (beat.last) loads_.pop_front();
    on_beat(beat);
}

void AxiMaster::take_response(const AxiWriteResponse &response)
{
    Store store = std::move(stores_.front());
    stores_.pop_front();
    require(response.id == store.id, "a store was answered out of order");
    store.on_response(response.response);
}

void AxiMaster::take(LoadStoreInputs &in, const LoadStoreOutputs &out)
{
    require(!out.r_valid || loads_.size() > ar_.size(), "the port answered a load that it lacks");
    require(!out.b_valid || stores_.size() > aw_.size(), "the port answered a store that it lacks");
    require(!held_r_ || (out.r_valid && same(*held_r_, out.r)),
            "a beat of a load changed before it was taken");
    require(!held_b_ ||
                (out.b_valid && held_b_->id == out.b.id && held_b_->response == out.b.response),
            "a store's response changed before it was taken");
    held_r_.reset();
    held_b_.reset();

    auto move = [](bool &valid, bool ready, auto &waiting) {
        if (!valid || !ready) return false;
        valid = false;
        waiting.pop_front();
        return true;
    };
    if (move(in.ar_valid, out.ar_ready, ar_)) times_.load_entered = now_;
    move(in.aw_valid, out.aw_ready, aw_);
    move(in.w_valid, out.w_ready, w_);
    if (out.r_valid && !in.r_ready) held_r_ = out.r;
    if (out.b_valid && !in.b_ready) held_b_ = out.b;
    if (out.r_valid && in.r_ready) take_beat(out.r);
    if (out.b_valid && in.b_ready) take_response(out.b);
}

} // namespace strata::sim
