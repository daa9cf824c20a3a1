// The places in one function's text that get probes, before they have ids.
#pragma once

#include "ParsedFile.h"
#include "rbt/instrument/Instrument.h"

#include <set>

namespace rbt::instrument {

/// From the outermost wrapper to the innermost, where several have the same range.
enum class SiteKind { Entry, Statement, Switch, Condition, StringComparison };

/// In the edits' text, @A stands for the atom's id and @P for the first probe's.
struct Site {
  std::optional<model::Atom> atom;
  std::vector<model::Probe> probes;
  std::vector<Edit> edits;
};

using SiteKey = std::pair<TextRange, SiteKind>;

/// The sites of one body, gathered over its instantiations.
struct BodySites {
  model::Body body;
  std::map<SiteKey, Site> sites;
  /// Each condition's `atom` is an index of `conditionRanges`.
  std::map<TextRange, model::Decision> decisions;
  std::vector<TextRange> conditionRanges;
  /// No expression inside one of these is edited, for the reason given.
  std::map<TextRange, std::string> leftAlone;
  std::map<TextRange, std::string> unprobed;
};

Edit opening(const SiteKey &key, std::string text);
Edit closing(const SiteKey &key, std::string text);

/// Adds the sites of a definition, or of one instantiation, to those of its body.
void findSites(const ParsedFile &file, const clang::FunctionDecl &function, BodySites &found);

/// Numbers the sites of all files. Text that several files share gets one set of ids.
class ProbeNumbering {
public:
  explicit ProbeNumbering(model::ProbeTable &table) : table(table) {}

  /// Appends the body's edits, with their ids filled in.
  void add(const ParsedFile &file, const BodySites &found, std::vector<Edit> &edits);

private:
  struct Ids {
    model::AtomId atom = model::noId;
    model::ProbeId probe = model::noId;
  };
  Ids number(const Site &site, model::BodyId body);

  model::ProbeTable &table;
  std::map<std::string, model::BodyId> bodies;
  std::map<std::string, Ids> sites;
  std::set<std::string> listed;
};

} // namespace rbt::instrument
