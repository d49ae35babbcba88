#include "maybeset/plan.hpp"

#include <cmath>

#include "commands/commands.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

filter_plan plan_of(const settings& given) {
  if (given.capacity && given.size && given.error_rate) {
    fail("give two of -n, -p and --size; they settle the third");
  }
  const double rate = given.error_rate.value_or(default_error_rate);
  if (given.capacity && given.size) return plan_error_rate(*given.capacity, *given.size);
  if (given.capacity) return plan_size(*given.capacity, rate);
  if (given.size) return plan_keys(*given.size, rate);
  fail("give -n or --size, as in: maybeset plan -n 10M -p 0.1%");
}

}  // namespace

status plan(const settings& given) {
  const filter_plan plan = plan_of(given);
  const auto per_key = [&](std::uint64_t bits) {
    return static_cast<double>(bits) / static_cast<double>(std::max<std::uint64_t>(plan.keys, 1));
  };
  print(fmt::format(
      "keys                 {}\n"
      "false-positive rate  {} (1 in {})\n"
      "memory               {}\n"
      "bits a key           {:.2f}\n"
      "cache lines a key    {}\n"
      "classic filter       m = {} bits ({:.2f} a key), k = {}\n",
      format_count(plan.keys), format_rate(plan.error_rate),
      format_count(static_cast<std::uint64_t>(std::llround(1 / plan.error_rate))),
      format_size_exactly(plan.size_in_bytes), per_key(8 * plan.size_in_bytes), plan.lines_per_key,
      format_count(plan.classic_bits), per_key(plan.classic_bits), plan.classic_hashes));
  return status::done;
}

}  // namespace maybeset::cli
