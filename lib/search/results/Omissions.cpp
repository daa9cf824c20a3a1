#include "Omissions.h"

#include <fmt/core.h>

namespace rbt::search {

std::vector<std::string> describeOmissions(const execute::Executor &executor) {
  constexpr std::pair<rbt_omission, const char *> kinds[] = {
      {RBT_COSTLY_CHECK, "dropped because the contract was too costly to evaluate"},
      {RBT_LARGE_MEMORY, "dropped because the contract asked for too much memory"},
      {RBT_OPEN_CLAUSE, "in which a clause had no verdict, for want of an axiom, of wider integers "
                        "or of a value that decides it"},
      {RBT_LATE_CALL, "with more nested calls than are checked"},
      {RBT_UNKNOWN_MEMORY, "with a nested call on unknown memory, which was not checked"},
      {RBT_OTHER_THREAD,
       "with nested calls in other threads or processes, which were not checked"}};
  static_assert(std::size(kinds) == RBT_OMISSIONS);
  std::vector<std::string> notes;
  for (const auto &[kind, words] : kinds)
    if (const std::uint64_t count = executor.testsWith(kind))
      notes.push_back(fmt::format("inputs {}: {}", words, count));
  return notes;
}

} // namespace rbt::search
