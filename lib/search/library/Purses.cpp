#include "Purses.h"

#include <algorithm>
#include <cmath>

namespace rbt::search {
namespace {

constexpr double leastProofShare = 0.02;
constexpr double greatestProofShare = 0.5;
/// The rest of the run is for choosing and writing the suite.
constexpr double shareOpenToPursuits = 0.92;
constexpr double shareOfOneGrant = 0.05;

} // namespace

double Purses::shareOf(Pursuit pursuit) const {
  switch (pursuit) {
  case Pursuit::Proofs:
    return std::lerp(leastProofShare, greatestProofShare, std::pow(1 - lastGain / elapsed(), 2));
  case Pursuit::Hangs: return 0.05;
  case Pursuit::Depth: return 0.03;
  case Pursuit::Shrinking: return 0.1;
  }
  return 0;
}

bool Purses::allow(Pursuit pursuit, double needed) const {
  // Most causes of failure show early, so those need not wait for their share to accrue.
  const double basis = pursuit == Pursuit::Shrinking ? seconds : elapsed();
  return spent[static_cast<std::size_t>(pursuit)] <= shareOf(pursuit) * basis * jobs &&
         elapsed() + needed < shareOpenToPursuits * seconds;
}

double Purses::grant(double wanted) const {
  return std::min({wanted, shareOfOneGrant * seconds, shareOpenToPursuits * seconds - elapsed()});
}

} // namespace rbt::search
