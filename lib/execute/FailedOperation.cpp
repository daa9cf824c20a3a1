#include "FailedOperation.h"

#include <fmt/core.h>

#include <bit>

namespace rbt::execute {
namespace {

std::string whatWentWrong(const rbt_failed_operation &failed) {
  const auto left = static_cast<std::int64_t>(failed.left);
  const auto right = static_cast<std::int64_t>(failed.right);
  const auto overflow = [&](const char *sign) {
    return fmt::format("{} {} {} does not fit its type", left, sign, right);
  };
  switch (failed.operation) {
  case RBT_ADD: return overflow("+");
  case RBT_SUBTRACT: return overflow("-");
  case RBT_MULTIPLY: return overflow("*");
  case RBT_DIVIDE: return overflow("/");
  case RBT_SHIFT: return left < 0 ? fmt::format("{} is negative", left) : overflow("<<");
  case RBT_SHIFT_COUNT: return fmt::format("the count is {}, and may be 0 to {}", left, right);
  case RBT_DIVISOR: return "the divisor is 0";
  case RBT_CONVERT:
    return fmt::format("{} does not fit the integer type", std::bit_cast<double>(failed.left));
  case RBT_COPY: return fmt::format("{} bytes, where there are {}", failed.left, right);
  case RBT_CONTENT: return "it is empty";
  case RBT_UNSET: return "nothing has been assigned to it";
  case RBT_NO_RESULT: return "it is reached, and no value is returned";
  default:
    return right < 0 ? fmt::format("the index is {}, and there is no element", left)
                     : fmt::format("the index is {}, and may be 0 to {}", left, right);
  }
}

} // namespace

std::string describeOperation(const std::string &text, const rbt_failed_operation &failed) {
  return text + ": " + whatWentWrong(failed);
}

std::string describeLeak(const rbt_failed_operation &failed) {
  const std::uint64_t others = failed.right - 1;
  return fmt::format(
      "a leak: after the call nothing points to the block of {} byte{} that was made here{}",
      failed.left, failed.left == 1 ? "" : "s",
      others ? fmt::format(", nor to {} more", others) : "");
}

} // namespace rbt::execute
