// The names of the files through which the commands hand work to each other.
#pragma once

#include <string>

namespace rbt::model {

struct OutFolder {
  std::string root;

  std::string target() const { return root + "/target"; }
  std::string sanitizedTarget() const { return root + "/target-sanitized"; }
  std::string program() const { return root + "/program.json"; }
  std::string probes() const { return root + "/probes.json"; }
  std::string units() const { return root + "/units.json"; }
  /// What it was built from, so that rbt init can build from the same.
  std::string project() const { return root + "/project.json"; }
  std::string plan() const { return root + "/plan.json"; }
  std::string suite() const { return root + "/suite.json"; }
  std::string report() const { return root + "/report.json"; }
  /// What the runs of a --keep-main target have counted.
  std::string counts() const { return root + "/counts"; }
  /// Instrumented sources, objects and caches.
  std::string work() const { return root + "/work"; }
  /// An instrumented source with its harness, by its SourceId, and a response file of its flags.
  std::string rendered(unsigned source) const {
    return work() + "/rendered/" + std::to_string(source) + ".i";
  }
  std::string renderedFlags(unsigned source) const {
    return work() + "/rendered/" + std::to_string(source) + ".flags";
  }
  /// Tests run in folders under this one.
  std::string scratch() const { return root + "/scratch"; }
};

} // namespace rbt::model
