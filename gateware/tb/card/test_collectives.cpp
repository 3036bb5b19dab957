// Barriers and reductions by the collectives application, with the library's plans.
#include <algorithm>
#include <utility>

#include "gateware/tb/card/group.h"
#include "gateware/tb/card/test.h"

extern "C" {
#include "transports/fpga/group_plan.h"
}

namespace strata::tb
{
namespace
{

constexpr unsigned REDUCTIONS = 8;
constexpr uint8_t LAST = STRATA_NIC_STEP_LAST;

uint64_t combined(unsigned reduction, uint64_t a, uint64_t b)
{
    auto signed_a = static_cast<int64_t>(a), signed_b = static_cast<int64_t>(b);
    switch (reduction) {
    case STRATA_NIC_REDUCE_SUM:
        return a + b;
    case STRATA_NIC_REDUCE_AND:
        return a & b;
    case STRATA_NIC_REDUCE_OR:
        return a | b;
    case STRATA_NIC_REDUCE_XOR:
        return a ^ b;
    case STRATA_NIC_REDUCE_MIN:
        return std::min(a, b);
    case STRATA_NIC_REDUCE_MAX:
        return std::max(a, b);
    case STRATA_NIC_REDUCE_SIGNED_MIN:
        return std::min(signed_a, signed_b);
    default:
        return std::max(signed_a, signed_b);
    }
}

// A team's members, each of which starts its next round a while after its last has ended.
class Series
{
  public:
    Series(Rig &rig, std::vector<Group> members, unsigned rounds, sim::Cycle longest_rest)
        : groups(std::move(members)), rig_(rig), longest_rest_(longest_rest),
          members_(groups.size())
    {
        for (unsigned i = 0; i < rounds; i++)
            rounds_.push_back(any_round(i % REDUCTIONS));
    }

    // Returns whether all have finished.
    bool advance()
    {
        bool finished = true;
        for (size_t i = 0; i < groups.size(); i++) {
            advance(i);
            finished &= members_[i].ended == rounds_.size();
        }
        return finished;
    }

    std::vector<Group> groups;

  private:
    struct Round {
        unsigned reduction;
        std::vector<Elements> given;
        Elements result;
    };
    struct Member {
        size_t begun = 0, ended = 0;
        sim::Cycle rests_until = 0;
    };

    Round any_round(unsigned reduction)
    {
        Round round{reduction, {}, {}};
        size_t count = rig_.random.below(STRATA_NIC_GROUP_ELEMENTS + 1);
        for (size_t member = 0; member < groups.size(); member++) {
            Elements &given = round.given.emplace_back(count);
            for (uint64_t &element : given)
                element = static_cast<int64_t>(rig_.random.next()) >> rig_.random.below(3) * 31;
            if (member == 0) round.result = given;
            for (size_t i = 0; member > 0 && i < count; i++)
                round.result[i] = combined(reduction, round.result[i], given[i]);
        }
        return round;
    }

    void advance(size_t index)
    {
        Member &member = members_[index];
        Group &group = groups[index];
        EXPECT_EQ(group.queue.status().error, STRATA_NIC_ERROR_NONE);
        if (member.begun > member.ended && group.is_done()) {
            const Round &round = rounds_[member.ended++];
            for (const Member &other : members_)
                EXPECT(other.begun >= member.ended);
            EXPECT(group.elements(round.result.size()) == round.result);
            EXPECT(!group.result().mismatch);
            if (rig_.random.chance(0.3))
                member.rests_until = rig_.world.now() + rig_.random.between(0, longest_rest_);
        }
        if (member.begun == member.ended && member.begun < rounds_.size() &&
            rig_.world.now() >= member.rests_until) {
            const Round &round = rounds_[member.begun++];
            group.start(round.reduction, round.given[index]);
        }
    }

    Rig &rig_;
    sim::Cycle longest_rest_;
    std::vector<Round> rounds_;
    std::vector<Member> members_;
};

void run(Rig &rig, std::vector<Series> &all)
{
    for (sim::Cycle end = rig.world.now() + PATIENCE;; rig.pause(4)) {
        bool finished = true;
        for (Series &series : all)
            finished &= series.advance();
        if (finished) return;
        if (rig.world.now() > end) throw Failure("a series of rounds never ends");
    }
}

void run(Rig &rig, const std::vector<Group> &groups, unsigned rounds)
{
    std::vector<Series> one{Series(rig, groups, rounds, 1000)};
    run(rig, one);
}

void await(Rig &rig, const Group &group)
{
    rig.wait("a round", [&] { return group.is_done(); });
}

// Two jobs share five cards, and each has teams of every size.
void share(Rig &rig, unsigned rounds)
{
    std::vector<Host *> hosts = add_hosts(rig, 5, rig.awkward_card());
    std::vector<Series> all;
    uint8_t index = 0;
    for (uint16_t domain : {OUR_DOMAIN, OTHER_DOMAIN}) {
        Mesh mesh(rig, hosts, domain);
        for (size_t members = 2; members <= hosts.size(); members++, index += 7)
            all.emplace_back(rig, mesh.form(index, members), rounds, 2000);
    }
    run(rig, all);
    EXPECT_EQ(hosts[0]->counter(STRATA_NIC_COUNTER_APPLICATION_EVENTS), all.size() * rounds);
}

// Plays every member's plan, with each starting from its own number. Returns the hops of the
// longest chain of messages.
unsigned play_plans(int members)
{
    struct Partial {
        uint64_t sum, squares;
        unsigned hops;
        int from;
    };
    std::vector<strata_fpga_plan> plans;
    std::vector<Partial> partials;
    for (int own = 0; own < members; own++) {
        plans.push_back(strata_fpga_plan_group(members, own));
        EXPECT(plans.back().count <= STRATA_NIC_GROUP_STEPS);
        partials.push_back({own + 1ULL, (own + 1ULL) * (own + 1ULL), 0, own});
    }
    std::vector<std::array<std::optional<Partial>, STRATA_NIC_GROUP_BOXES>> boxes(members);
    std::vector<unsigned> reached(members);
    for (bool moved = true; std::exchange(moved, false);)
        for (int own = 0; own < members; own++)
            for (; reached[own] < plans[own].count; reached[own]++, moved = true) {
                const auto &step = plans[own].steps[reached[own]];
                Partial &mine = partials[own];
                if (step.action == STRATA_NIC_STEP_SEND) {
                    EXPECT(!boxes.at(step.member).at(step.box));
                    boxes[step.member][step.box] = mine;
                    continue;
                }
                const auto &theirs = boxes[own].at(step.box);
                if (!theirs) break;
                EXPECT_EQ(theirs->from, step.member);
                if (step.action == STRATA_NIC_STEP_TAKE) mine.sum = mine.squares = 0;
                mine = {mine.sum + theirs->sum, mine.squares + theirs->squares,
                        std::max(mine.hops, theirs->hops + 1), own};
            }
    unsigned hops = 0;
    const uint64_t count = members;
    for (const Partial &each : partials) {
        EXPECT_EQ(each.sum, count * (count + 1) / 2);
        EXPECT_EQ(each.squares, count * (count + 1) * (2 * count + 1) / 6);
        hops = std::max(hops, each.hops);
    }
    return hops;
}

} // namespace

CARD_TEST(collectives_plans_reach_everyone_once_in_few_hops)
{
    std::vector<int> sizes{127, 128, 129, 511, 1000, 1023, 1024, 1025, 2047};
    for (int members = 2; members <= 70; members++)
        sizes.push_back(members);
    for (int members : sizes) {
        rig.step = format("%d members", members);
        EXPECT(play_plans(members) <= 33U - __builtin_clz(members));
    }
    EXPECT_EQ(play_plans(8), 1);
    for (int members : {40'000, STRATA_FPGA_MOST_MEMBERS - 1, +STRATA_FPGA_MOST_MEMBERS}) {
        unsigned steps = strata_fpga_plan_group(members, 0).count;
        EXPECT(steps >= 30 && steps <= STRATA_NIC_GROUP_STEPS);
    }
}

CARD_TEST(collectives_reduce_in_every_way)
{
    Mesh mesh(rig, add_hosts(rig, 3, {}));
    EXPECT_EQ(mesh.hosts[0]->read(STRATA_NIC_APPLICATION_IDENTITY),
              STRATA_NIC_APPLICATION_COLLECTIVES);
    run(rig, mesh.form(62, 3), 48);
    rig.settle();
    for (size_t i = 0; i < 3; i++) {
        EXPECT_EQ(mesh.queues[i]->status().stored, 2 * 48);
        EXPECT_EQ(mesh.hosts[i]->card.bus.counts().reads, 0);
    }
}

// Members share cards, so that large teams are cheap. 23 need a fold, and 47 two levels too.
CARD_TEST(collectives_serve_a_team_of_any_size)
{
    std::vector<Host *> cards = add_hosts(rig, 2, rig.awkward_card());
    Mesh mesh(rig, {cards[0], cards[1]});
    const std::array<uint16_t, 2> loopbacks{rig.connect(*cards[0], *cards[0]).near,
                                            rig.connect(*cards[1], *cards[1]).near};
    const Mesh two = mesh;
    for (size_t members : {16, 23, 47}) {
        mesh.hosts.resize(members);
        mesh.queues.resize(members);
        mesh.channels.assign(members, std::vector<uint16_t>(members));
        for (size_t i = 0; i < members; i++) {
            mesh.hosts[i] = two.hosts[i % 2];
            mesh.queues[i] = two.queues[i % 2];
            for (size_t j = 0; j < members; j++)
                mesh.channels[i][j] =
                    i % 2 == j % 2 ? loopbacks[i % 2] : two.channels[i % 2][j % 2];
        }
        std::vector<Group> groups = mesh.form(0, members);
        run(rig, groups, 4);
        for (Group &group : groups)
            group.close();
    }
}

CARD_TEST(collectives_serve_several_jobs_at_once)
{
    share(rig, 12);
}

CARD_TEST(collectives_survive_a_bad_switch)
{
    rig.world.network().set_faults(
        sim::parse_faults("drop=.03:duplicate=.05:reorder=.05:corrupt=.02"));
    share(rig, 6);
    EXPECT(rig.world.network().counts().dropped > 0);
}

CARD_TEST(collectives_say_whom_they_wait_for)
{
    Mesh mesh(rig, add_hosts(rig, 3, rig.awkward_card()));
    std::vector<Group> groups = mesh.form(4, 3);
    groups[0].start(STRATA_NIC_REDUCE_SUM, {1});
    groups[2].start(STRATA_NIC_REDUCE_SUM, {2});
    // Neither disturbs the round.
    groups[0].write(STRATA_NIC_GROUP_START, STRATA_NIC_REDUCE_MAX);
    groups[0].set_step(3, {LAST, 0, 0, 0});
    rig.settle();
    for (int own : {0, 2}) {
        strata_nic_group_report report = groups[own].report();
        EXPECT(report.waits && report.round == 1 && !groups[own].is_done());
        EXPECT_EQ(strata_fpga_plan_group(3, own).steps[report.step].member, 1);
    }
    EXPECT_EQ(word_of(groups[1].report()), 0);
    groups[1].start(STRATA_NIC_REDUCE_SUM, {4});
    for (Group &group : groups) {
        await(rig, group);
        EXPECT_EQ(group.result().element0, 7);
        EXPECT(!group.report().waits);
    }
}

// The first message that a member needs is held back, so the sender of its second runs ahead.
CARD_TEST(collectives_keep_rounds_apart)
{
    Mesh mesh(rig, add_hosts(rig, 3, {}));
    std::vector<Group> groups = mesh.form(0, 3);
    strata_fpga_plan plan = strata_fpga_plan_group(3, 0);
    Group &behind = groups[0], &slow = groups[plan.steps[2].member],
          &ahead = groups[plan.steps[3].member];
    rig.on_packet = [&](const Packet &packet) {
        return packet.from.ip != slow.host.address.ip || packet.to.ip != behind.host.address.ip;
    };
    auto sum_at = [&](const Group &group) {
        await(rig, group);
        return group.result().element0;
    };
    for (Group &group : groups)
        group.start(STRATA_NIC_REDUCE_SUM, {1});
    EXPECT_EQ(sum_at(ahead), 3);
    ahead.start(STRATA_NIC_REDUCE_SUM, {10});
    rig.settle();
    EXPECT(!behind.is_done());
    rig.on_packet = nullptr;
    for (Group *group : {&slow, &behind}) {
        EXPECT_EQ(sum_at(*group), 3);
        group->start(STRATA_NIC_REDUCE_SUM, {10});
    }
    for (Group &group : groups)
        EXPECT_EQ(sum_at(group), 30);

    // The first round's messages are still in the places that the third uses.
    behind.start(STRATA_NIC_REDUCE_SUM, {100});
    rig.settle();
    EXPECT(!behind.is_done());
}

CARD_TEST(collectives_tell_every_member_of_a_mismatch)
{
    Mesh mesh(rig, add_hosts(rig, 3, {}));
    std::vector<Group> groups = mesh.form(0, 3);
    for (bool differs : {true, false}) {
        for (Group &group : groups)
            group.start(0, Elements(differs && &group == &groups[1]));
        for (Group &group : groups) {
            await(rig, group);
            EXPECT_EQ(group.result().mismatch, differs);
        }
    }
}

CARD_TEST(collectives_keep_a_job_out_of_anothers_groups)
{
    std::vector<Host *> hosts = add_hosts(rig, 2, rig.awkward_card());
    Mesh ours(rig, hosts), theirs(rig, hosts, OTHER_DOMAIN);
    std::vector<Group> groups = ours.form(0, 2);
    groups[1].start();

    // The other job knows our key, and tries it on our channel and on its own.
    const std::pair<uint16_t, uint8_t> attempts[] = {
        {ours.channels[0][1], STRATA_NIC_ERROR_NO_CHANNEL},
        {theirs.channels[0][1], STRATA_NIC_ERROR_REMOTE_ACCESS}};
    for (auto [channel, error] : attempts) {
        Group stranger(*hosts[0], 40, hosts[0]->add_queue({8, OTHER_DOMAIN}));
        stranger.set_step(0, {STRATA_NIC_STEP_SEND | LAST, 0, channel, groups[1].key});
        stranger.start();
        EXPECT_EQ(stranger.queue.wait_for_error(), error);
        stranger.close();
    }
    rig.settle();
    EXPECT(!groups[1].is_done());
    groups[0].start();
    await(rig, groups[0]);
    await(rig, groups[1]);
}

CARD_TEST(collectives_leave_nothing_for_a_groups_next_owner)
{
    std::vector<Host *> hosts = add_hosts(rig, 2, rig.awkward_card());
    Mesh first(rig, hosts), second(rig, hosts, OTHER_DOMAIN);
    std::vector<Group> old = first.form(10, 2);
    // This leaves elements and a round under way on one card, and a message on the other.
    old[0].start(STRATA_NIC_REDUCE_OR, {1, 2, 3, 4});
    rig.settle();
    for (Group &group : old)
        group.close();
    old[0].start();
    first.queues[0]->status_access.taken_back = true;

    Group sender(*hosts[0], old[0].index, *second.queues[0]);
    uint64_t frames = hosts[0]->counter(STRATA_NIC_COUNTER_FRAMES_SENT);
    sender.start();
    await(rig, sender);
    EXPECT(sender.elements(4) == Elements(4));
    EXPECT_EQ(hosts[0]->counter(STRATA_NIC_COUNTER_FRAMES_SENT), frames);

    Group receiver(*hosts[1], old[1].index, *second.queues[1]);
    receiver.set_step(0, {STRATA_NIC_STEP_TAKE | LAST, 0, 0, 0});
    receiver.start();
    rig.settle();
    EXPECT(!receiver.is_done());

    // Nor does a short message bring what else was on the card's datapath.
    const uint64_t message[6] = {1, 11, 22, 33, 44, 55};
    Descriptor cut = put_inline(second.channels[0][1], {receiver.key, 64}, message, sizeof message);
    cut.head.detail = 20;
    cut.granules = 3;
    second.queues[0]->post(cut);
    await(rig, receiver);
    EXPECT((receiver.elements(4) == Elements{11, 0, 0, 0}));
}

CARD_TEST(collectives_write_nothing_once_a_group_is_closed)
{
    Host &host = rig.add_host(rig.awkward_card());
    for (unsigned delay = 0; delay < 50; delay += 2) {
        Group group(host, delay, host.add_queue());
        group.start();
        rig.pause(delay);
        group.close();
        group.queue.status_access.taken_back = true;
        rig.settle();
    }
}

// The result waits behind a slow write to card memory, and no drain waits for an application.
CARD_TEST(collectives_close_a_group_after_its_last_result)
{
    Host &host = rig.add_host({});
    RegionOptions on_card;
    on_card.on_card = true;
    Region &region = host.add_region(on_card);
    Group group(host, 3, host.add_queue());
    host.card.memory.options.delay = 3000;
    host.card.bus.store_memory(region.bus_address(0) - ON_CARD, region.model(0), 1);
    group.start();
    rig.pause(200);
    EXPECT_EQ(host.counter(STRATA_NIC_COUNTER_APPLICATION_EVENTS), 1);
    EXPECT(!group.is_done());
    group.close();
    EXPECT(group.is_done());
}

CARD_TEST(collectives_outlive_a_dead_peer_of_another_group)
{
    Mesh mesh(rig, add_hosts(rig, 3, {}));
    Host &host = *mesh.hosts[0], &dead = *mesh.hosts[2];
    std::vector<Group> live = mesh.form(0, 2);
    host.write(STRATA_NIC_REG_GIVE_UP_TICKS, 0);
    rig.on_packet = [&](const Packet &packet) { return packet.to.ip != dead.address.ip; };

    // It only sends, so it goes on until its channel is full.
    Group stuck(host, 20, host.add_queue());
    for (unsigned i = 0; i < STRATA_NIC_GROUP_STEPS; i++)
        stuck.set_step(i, {STRATA_NIC_STEP_SEND, 0, mesh.channels[0][2], 1});
    while (stuck.is_done()) {
        EXPECT(stuck.round < 20);
        stuck.start();
        rig.pause(500);
    }
    EXPECT(!stuck.report().waits);
    run(rig, live, 10);

    host.write(STRATA_NIC_REG_GIVE_UP_TICKS, 2);
    EXPECT_EQ(stuck.queue.wait_for_error(), STRATA_NIC_ERROR_TIMEOUT);
    EXPECT_EQ(stuck.queue.status().error_channel, mesh.channels[0][2]);
    await(rig, stuck);
}

} // namespace strata::tb
