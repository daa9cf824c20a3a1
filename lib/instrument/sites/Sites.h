// The places in one function's text that get probes, before they have ids.
#pragma once

#include "FileAnalysis.h"
#include "parse/ParsedFile.h"

namespace rbt::instrument {

/// From the outermost wrapper to the innermost, where several have the same range.
enum class Layer {
  Entry,
  /// The hooks of annotations: at the head of a loop's turn, and before a statement.
  Turn,
  Annotation,
  Braces,
  Loop,
  Statement,
  Jump,
  Switch,
  // From here on they wrap expressions.
  Operand,
  Sign,
  Conversion,
  Condition,
  Observation,
  Unset,
  Operation,
  /// An assignment to what may be a register, and any access to it.
  Write,
  Place,
};

struct SiteKey {
  TextRange range;
  Layer layer = Layer::Entry;

  auto operator<=>(const SiteKey &) const = default;
};

/// In the edits' text, @A stands for the atom's id, @P for the first probe's and @E for that of the
/// body's entry.
struct Site {
  std::optional<model::Atom> atom;
  std::vector<model::Probe> probes;
  std::vector<Edit> edits;
  /// False while the condition has been a constant in every instantiation.
  bool isNeeded = true;

  void open(const SiteKey &key, std::string text);
  void close(const SiteKey &key, std::string text);
  void wrap(const SiteKey &key, std::string before, std::string after);
  /// Goes between what closes and what opens at the start of the range.
  void replace(TextRange range, std::string text);
};

/// A decision whose conditions are known by their text.
struct FoundDecision {
  model::Decision graph;
  std::vector<TextRange> conditions;
};

/// The sites of one body, gathered over its instantiations.
class BodySites {
public:
  /// If another instantiation needs other edits there, `fallback` gives those that suit them all.
  /// Without one the place gets none.
  void add(const SiteKey &key, Site site, const std::function<Site()> &fallback = {});
  /// Some instantiation can have no site there.
  void forbid(const SiteKey &key) { forbidden.insert(key); }

  /// Whether the atom of a condition that has been added is true when the condition is false.
  bool isNegated(const SiteKey &key) const { return sites.at(key).probes.front().label == "false"; }

  /// Gives the sites ids that hold within the file.
  void placeIn(FileAnalysis &analysis, const ParsedFile &file) &&;

  model::Body body;
  std::map<TextRange, FoundDecision> decisions;
  /// No expression inside one of these is edited, for the reason given.
  std::map<TextRange, std::string> leftAlone;
  std::map<TextRange, std::string> unprobed;

private:
  bool isKept(const SiteKey &key, const Site &site) const;

  std::map<SiteKey, Site> sites;
  std::set<SiteKey> forbidden;
};

/// Of the hook before the token at `offset`. That of a loop's turns is one more.
inline std::uint32_t anchorAt(std::uint32_t offset, TextRange body) {
  return 2 * (offset - body.begin);
}

model::Probe probeAt(const ParsedFile &file, TextRange range, model::ProbeKind kind);

/// Adds the sites of a definition, or of one instantiation, to those of its body.
void findSites(const ParsedFile &file, const clang::FunctionDecl &function, Probing probing,
               BodySites &found);

} // namespace rbt::instrument
