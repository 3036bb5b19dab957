// Prints the card's figures: those of the sections that are named, or all. docs/performance.md has
// the method. Exits with 1 if a figure misses its target.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "bench/card/report.h"
#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

struct Section {
    std::string name;
    void (*measure)();
};

std::vector<Section> &sections()
{
    static std::vector<Section> all;
    return all;
}

bool all_met = true;

const Section &section_named(const std::string &name)
{
    std::string names;
    for (const Section &section : sections()) {
        if (section.name == name) return section;
        names += " " + section.name;
    }
    throw Failure("there is no section '" + name + "'; choose from:" + names);
}

void measure(const std::vector<std::string> &names)
{
    std::vector<Section> chosen(names.size());
    std::transform(names.begin(), names.end(), chosen.begin(), section_named);
    for (const Section &section : names.empty() ? sections() : chosen)
        section.measure();
}

} // namespace

bool add_section(const std::string &name, void (*measure)())
{
    sections().push_back({name, measure});
    return true;
}

void report(const std::string &what, double value, int decimals, const char *unit,
            std::optional<Target> target, const std::string &note)
{
    std::string line = format("  %-44s %7.*f %-7s", what.c_str(), decimals, value, unit);
    if (target) {
        bool met = target->is_ceiling ? value <= target->value : value >= target->value;
        all_met &= met;
        line += format(" %s %s %g", met ? "meets" : "MISSES",
                       target->is_ceiling ? "at most" : "at least", target->value);
    }
    if (!note.empty()) line += "; " + note;
    line.erase(line.find_last_not_of(' ') + 1);
    std::puts(line.c_str());
    std::fflush(stdout);
}

} // namespace strata::tb

int main(int argc, char **argv)
{
    try {
        strata::tb::measure({argv + 1, argv + argc});
    } catch (const std::exception &error) {
        std::fprintf(stderr, "nic: %s\n", error.what());
        return 2;
    }
    return strata::tb::all_met ? 0 : 1;
}
