
#include "Texts.h"
#include "../values/Values.h"
#include "Paths.h"
#include "Placements.h"
#include "Readers.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

class JoinWriter : Join {
public:
  explicit JoinWriter(const Join &join) : Join(join), join(join) {}

  void supply(Code &code, CallSite &site, std::size_t piece, SuppliedPiece value) const {
    auto &supplied = code.files.suppliedPieces[&join];
    supplied[piece] = std::move(value);
    for (const auto &[index, other] : llvm::enumerate(pieces))
      if (other.fixed)
        supplied[index] = {fixedValue(other), other.fixed};
    if (supplied.size() == pieces.size())
      build(code, site, std::exchange(supplied, {}));
  }

  std::string split(Code &code, const CallSite &site, std::size_t piece) const {
    std::vector<std::string> pattern;
    pattern.reserve(pieces.size());
    for (const Piece &each : pieces)
      pattern.push_back(each.fixed ? fixedValue(each)
                                   : fmt::format("rbt_of_char('{}')", each.kind));
    const std::string text = target ? read(code, reader, objectAt(*target, site)) : site.object;
    const std::string parts = defineValue(code, *spec::stringType(), "pieces",
                                          fmt::format("rbt_split({}, {})", text, listOf(pattern)));
    const std::string what = target ? target->text() : "each line";
    return fmt::format("({0}.size ? {0}.as.items[{1}] : {2})", parts, piece,
                       misread(code, what + " has the form that its refinement gives", place));
  }

private:
  static std::string fixedValue(const Piece &piece) {
    return fmt::format("rbt_of_string({})", model::stringLiteral(*piece.fixed));
  }

  static std::string listOf(const std::vector<std::string> &values) {
    return fmt::format("rbt_sequence({}, {})", values.size(), llvm::join(values, ", "));
  }

  /// Whether the text alone cannot say where each piece ends.
  bool isAmbiguous() const {
    return std::ranges::adjacent_find(pieces, [](const Piece &one, const Piece &next) {
             return !one.fixed && !next.fixed;
           }) != pieces.end();
  }

  void build(Code &code, CallSite &site, const std::map<std::size_t, SuppliedPiece> &values) const {
    std::vector<std::string> boxed;
    model::Value known;
    bool isKnown = true;
    for (const auto &[index, value] : values) {
      boxed.push_back(value.boxed);
      isKnown &= value.text.has_value();
      for (const unsigned char byte : value.text.value_or(""))
        known.items.push_back({byte});
    }
    const std::string joined = fmt::format("rbt_join({})", listOf(boxed));
    if (isKnown && isAmbiguous())
      code.line("{};", joined);
    if (!target)
      code.line("rbt_append(&{}, {});", site.object,
                isKnown ? fmt::format("rbt_of_string({})", model::stringLiteral(bytesOf(known)))
                        : joined);
    else if (isKnown)
      assign(code, *target, site, *recipe, Datum(known));
    else
      buildFromWords(code, site, defineValue(code, *spec::stringType(), "text", joined));
  }

  void buildFromWords(Code &code, CallSite &site, const std::string &text) const {
    const std::string rest = code.fresh("rest");
    code.line("const rbt_word *{} = rbt_input;", rest);
    code.line("if ({}.size > {})\nrbt_abandon();", text, code.shapes()[recipe->shape].maxLength);
    code.line("rbt_input = rbt_words_of({});", text);
    assign(code, *target, site, *recipe, Datum());
    code.line("rbt_input = {};", rest);
  }

  const Join &join;
};

std::optional<std::string> textOf(const model::Shape &shape, char kind, const model::Value &value) {
  switch (kind) {
  case 's': return bytesOf(value);
  case 'c': return std::string(1, static_cast<char>(value.word));
  case 'i': return spec::toString(spec::numberOf(shape, value.word));
  default: return std::nullopt;
  }
}

} // namespace

void buildPiece(Code &code, const Placement &placement, const placed::InText &text, CallSite &site,
                Datum &record) {
  const AbstractValue &item = placement.item;
  const model::ShapeId shape = placement.fields.back().shape;
  Datum ahead = record;
  const model::Value *known = nullptr;
  for (std::size_t i = 0; i < placement.fields.size(); ++i)
    known = ahead.next().value();
  if (text.own)
    build(code, *text.own, site, record);
  SuppliedPiece value;
  value.boxed = text.own && !known
                    ? box(*item.type, read(code, *text.own, site))
                    : abstractOf(code, *item.type, shape, known ? Datum(*known) : Datum());
  if (known)
    value.text = textOf(code.shapes()[shape], text.joins[0]->pieces[text.pieces[0]].kind, *known);
  else
    value.boxed = defineValue(code, *spec::stringType(), item.name, value.boxed);
  record = ahead;
  for (const auto &[join, piece] : llvm::zip(text.joins, text.pieces))
    JoinWriter(*join).supply(code, site, piece, value);
}

std::string readPiece(Code &code, const AbstractValue &item, const placed::InText &text,
                      const CallSite &site) {
  return text.own ? read(code, *text.own, site)
                  : unbox(*item.type, JoinWriter(*text.joins[0]).split(code, site, text.pieces[0]));
}

void buildFile(Code &code, const Placement &placement, const placed::InFile &file, Datum elements) {
  CallSite lines{.object = defineValue(code, *placement.item.type, "lines", "rbt_new_sequence(0)")};
  elements.forEach(code, elements.length(code), [&](const std::string &, Datum element) {
    buildAlone(code, lines, *file.line, element);
  });
  code.line("rbt_write_lines({}, {});", model::stringLiteral(file.name), lines.object);
}

std::string readFile(Code &code, const AbstractValue &item, const placed::InFile &file) {
  const std::string lines =
      defineValue(code, *item.type, "lines",
                  fmt::format("rbt_read_lines({})", model::stringLiteral(file.name)));
  code.line("if (rbt_is_nil({}))\n{};", lines,
            misread(code, "the file " + file.name + " exists", item.place));
  return readCollection(code, item, [&](const Visit &add) {
    forEachIndex(code, lines + ".size", [&](const std::string &index) {
      add(read(code, *file.line, {.object = fmt::format("{}.as.items[{}]", lines, index)}));
    });
  });
}

} // namespace rbt::emit
