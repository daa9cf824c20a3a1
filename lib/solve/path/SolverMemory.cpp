#include "SolverMemory.h"

#include <z3.h>

#include <atomic>

namespace rbt::solve::path {
namespace {

std::atomic<unsigned> pooledMegabytes = 0;

unsigned megabytesInUse() { return Z3_get_estimated_alloc_size() >> 20; }

} // namespace

SolverMemory::SolverMemory(unsigned megabytes) : share(megabytes) { pooledMegabytes += share; }
SolverMemory::~SolverMemory() { pooledMegabytes -= share; }

unsigned SolverMemory::limitInMegabytes() { return pooledMegabytes; }
bool SolverMemory::isExhausted() { return megabytesInUse() > limitInMegabytes(); }
bool SolverMemory::isScarce() { return megabytesInUse() > limitInMegabytes() * 2 / 3; }

} // namespace rbt::solve::path
