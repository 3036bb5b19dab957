// Parses SHMEM_FPGA_FAULTS.
#include "gateware/sim/faults.h"

#include <cctype>
#include <charconv>
#include <locale>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include "gateware/sim/frame.h"

namespace strata::sim
{
namespace
{

constexpr const char *SEPARATORS = ":,; \t\r\n";
constexpr const char *BLANKS = " \t\r\n";
constexpr const char *FORM = "write drop=P, duplicate=P, reorder=P, corrupt=P, mark=P, seed=N, "
                             "cut=N, link=N, port=N or how=WAY, with colons between them";

[[noreturn]] void refuse(const std::string &cause, const std::string &remedy)
{
    throw std::invalid_argument(cause + "; " + remedy);
}

std::string quoted(std::string_view text)
{
    constexpr size_t MOST = 40;
    return "'" + std::string(text.substr(0, MOST)) + (text.size() > MOST ? "...'" : "'");
}

std::string lowercase(std::string_view text)
{
    std::string lower;
    for (unsigned char letter : text)
        lower += static_cast<char>(std::tolower(letter));
    return lower;
}

void skip(std::string_view &text, const char *characters)
{
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view take_until(std::string_view &text, const std::string &ends)
{
    std::string_view taken = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(taken.size());
    return taken;
}

bool take(std::string_view &text, char wanted)
{
    skip(text, BLANKS);
    if (text.empty() || text.front() != wanted) return false;
    text.remove_prefix(1);
    return true;
}

// A comma between digits is a decimal comma or a mistake, and never ends a value.
std::string take_value(std::string_view &text)
{
    skip(text, BLANKS);
    std::string value(take_until(text, SEPARATORS));
    while (text.size() > 1 && text[0] == ',' && std::isdigit(static_cast<unsigned char>(text[1]))) {
        text.remove_prefix(1);
        value.append(",").append(take_until(text, SEPARATORS));
    }
    if (take(text, '%')) value += '%';
    return value;
}

double probability(const std::string &name, const std::string &value)
{
    bool percent = value.back() == '%';
    std::istringstream digits(value.substr(0, value.size() - percent));
    digits.imbue(std::locale::classic());
    double number = 0;
    digits >> number;
    if (percent) number /= 100;
    if (digits.fail() || !digits.eof() || number < 0 || number > 1)
        refuse(name + " is " + quoted(value) + ", which is not a probability",
               "give one from 0 to 1, as in " + name + "=0.02 or " + name + "=2%");
    return number;
}

uint64_t count(const std::string &name, const std::string &value)
{
    bool hexadecimal = lowercase(value).rfind("0x", 0) == 0;
    const char *end = value.data() + value.size();
    uint64_t number = 0;
    auto result =
        std::from_chars(value.data() + (hexadecimal ? 2 : 0), end, number, hexadecimal ? 16 : 10);
    if (result.ec != std::errc() || result.ptr != end)
        refuse(name + " is " + quoted(value) + ", which is not a whole number below 2^64",
               "give digits only, as in " + name + "=1");
    return number;
}

Breakage breakage(const std::string &value)
{
    for (auto [name, way] : {std::pair{"silent", Breakage::SILENT},
                             {"unplugged", Breakage::UNPLUGGED},
                             {"mute", Breakage::MUTE},
                             {"deaf", Breakage::DEAF}})
        if (lowercase(value) == name) return way;
    refuse("how is " + quoted(value) + ", which is no way to cut a link",
           "give silent, unplugged, mute or deaf");
}

// Without the quotes that a job script or an environment file may leave round the whole.
std::string_view unquoted(std::string_view text)
{
    skip(text, BLANKS);
    text = text.substr(0, text.find_last_not_of(BLANKS) + 1);
    bool wrapped = text.size() > 1 && text[0] == text.back() && (text[0] == '"' || text[0] == '\'');
    return wrapped ? text.substr(1, text.size() - 2) : text;
}

} // namespace

Faults parse_faults(std::string_view text)
{
    Faults faults;
    const struct {
        const char *name;
        double *chance;
        uint64_t *number;
    } fields[] = {
        {"drop", &faults.drop, nullptr},       {"duplicate", &faults.duplicate, nullptr},
        {"reorder", &faults.reorder, nullptr}, {"corrupt", &faults.corrupt, nullptr},
        {"seed", nullptr, &faults.seed},       {"cut", nullptr, &faults.cut},
        {"link", nullptr, &faults.link},       {"port", nullptr, &faults.port},
        {"mark", &faults.mark, nullptr},       {"how", nullptr, nullptr},
    };

    text = unquoted(text);
    if (std::string all = lowercase(text); all == "none" || all == "off" || all == "0") return {};

    std::set<std::string> given;
    for (skip(text, SEPARATORS); !text.empty(); skip(text, SEPARATORS)) {
        std::string_view typed = take_until(text, std::string(SEPARATORS) + "=");
        std::string name = lowercase(typed);
        if (name == "dup") name = "duplicate";
        const auto *field = std::begin(fields);
        while (field != std::end(fields) && name != field->name)
            field++;
        if (field == std::end(fields)) refuse("there is no fault " + quoted(typed), FORM);
        std::string value = take(text, '=') ? take_value(text) : "";
        if (value.empty()) refuse(name + " has no value", FORM);
        if (!given.insert(name).second) refuse(name + " is given twice", "leave one out");
        if (field->chance)
            *field->chance = probability(name, value);
        else if (field->number)
            *field->number = count(name, value);
        else
            faults.how = breakage(value);
    }
    for (std::string name : {"link", "port", "how"})
        if (given.count(name) && !given.count("cut"))
            refuse(name + " is given without cut", "add cut=N to cut that link after N frames");
    if (given.count("port") && faults.port >= RAILS)
        refuse("a card has no port " + std::to_string(faults.port),
               "give port=0 or port=1, or leave it out to cut both");
    return faults;
}

} // namespace strata::sim
