// The card's benchmark is made of sections, each of which prints figures beside their targets.
#ifndef STRATA_BENCH_CARD_REPORT_H
#define STRATA_BENCH_CARD_REPORT_H

#include <optional>
#include <string>

namespace strata::tb
{

struct Target {
    double value;
    bool is_ceiling;
};

void report(const std::string &what, double value, int decimals, const char *unit,
            std::optional<Target> target = std::nullopt, const std::string &note = "");

// Sections run in the order in which they are linked. Returns a value so that it can be called
// before main().
bool add_section(const std::string &name, void (*measure)());

} // namespace strata::tb

#define BENCH_SECTION(name)                                                                 \
    static void name();                                                                     \
    [[maybe_unused]] static const bool name##_added = strata::tb::add_section(#name, name); \
    static void name()

#endif
