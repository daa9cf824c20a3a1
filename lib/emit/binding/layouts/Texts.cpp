#include "Texts.h"

#include "../../harness/Literals.h"
#include "../../harness/Recipes.h"
#include "Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {

/// A text of several pieces. Their values are supplied one by one, and the last builds the text.
class Join {
public:
  struct Piece {
    /// The text of a constant piece.
    std::optional<std::string> fixed;
    /// Any other's, as rbt_split takes it.
    char kind = 's';
  };
  struct Supplied {
    std::string boxed;
    /// Known in an exported test.
    std::optional<std::string> text;
  };

  std::vector<Piece> pieces;
  model::Place place;
  /// None for a line of a file, which is the site's object when it is read and is appended to the
  /// site's object when it is built.
  std::optional<Path> target;
  Layout layout;
  std::uint32_t longest = 0;

  /// The widest run of characters that has none of the constant pieces', so the text splits again.
  model::Shape characters() const {
    model::Shape best = model::integerShape(8, false);
    best.kind = model::ShapeKind::Character;
    best.greatest = 0;
    std::string taken = target ? "" : "\n";
    for (const Piece &piece : pieces)
      taken += piece.fixed.value_or("");
    const model::Word least = target ? 1 : ' ';
    for (model::Word first = least, code = least; code <= '~'; ++code)
      if (taken.find(static_cast<char>(code)) != std::string::npos)
        first = code + 1;
      else if (first <= 'a' && code >= 'a')
        std::tie(best.least, best.greatest) = std::pair(first, code);
    if (best.greatest == 0)
      std::tie(best.least, best.greatest) = std::pair('0', '9');
    return best;
  }

  void supply(Code &code, CallSite &site, std::size_t piece, Supplied value) {
    supplied[piece] = std::move(value);
    for (const auto &[index, other] : llvm::enumerate(pieces))
      if (other.fixed)
        supplied[index] = {fixedValue(other), other.fixed};
    if (supplied.size() == pieces.size())
      build(code, site, std::exchange(supplied, {}));
  }

  std::string read(Code &code, const CallSite &site, std::size_t piece) const {
    std::vector<std::string> pattern;
    pattern.reserve(pieces.size());
    for (const Piece &each : pieces)
      pattern.push_back(each.fixed ? fixedValue(each)
                                   : fmt::format("rbt_of_char('{}')", each.kind));
    const std::string text = target ? layout.read(code, target->in(site)) : site.object;
    const std::string split = defineValue(code, *spec::stringType(), "pieces",
                                          fmt::format("rbt_split({}, {})", text, listOf(pattern)));
    const std::string what = target ? target->text() : "each line";
    return fmt::format("({0}.size ? {0}.as.items[{1}] : {2})", split, piece,
                       misread(what + " has the form that its refinement gives", place));
  }

private:
  static std::string fixedValue(const Piece &piece) {
    return fmt::format("rbt_of_string({})", stringLiteral(*piece.fixed));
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

  void build(Code &code, CallSite &site, const std::map<std::size_t, Supplied> &values) const {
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
                isKnown ? fmt::format("rbt_of_string({})", stringLiteral(bytesOf(known))) : joined);
    else if (isKnown)
      target->assign(code, site, *layout.recipe, Datum(known));
    else
      buildFromWords(code, site, defineValue(code, *spec::stringType(), "text", joined));
  }

  void buildFromWords(Code &code, CallSite &site, const std::string &text) const {
    const std::string rest = code.fresh("rest");
    code.line("const rbt_word *{} = rbt_input;", rest);
    code.line("if ({}.size > {})\nrbt_abandon();", text, longest);
    code.line("rbt_input = rbt_words_of({});", text);
    target->assign(code, site, *layout.recipe, Datum());
    code.line("rbt_input = {};", rest);
  }

  std::map<std::size_t, Supplied> supplied;
};

namespace {

void addPieces(const Binder &binder, const std::shared_ptr<Join> &join, const spec::Source &source,
               bool inEntry, std::vector<Part> &parts) {
  if (source.kind == spec::Source::Kind::Concatenation) {
    for (const spec::Source &piece : source.pieces)
      addPieces(binder, join, piece, inEntry, parts);
  } else if (source.kind != spec::Source::Kind::Constant) {
    parts.push_back({routeOf(source, inEntry), nullptr, join, join->pieces.size()});
    join->pieces.emplace_back();
  } else if (const auto number = constantInteger(*source.value)) {
    join->pieces.push_back({source.value->type->is(spec::TypeKind::Char)
                                ? std::string(1, static_cast<char>(*number))
                                : spec::toString(*number)});
  } else if (source.value->op == spec::Op::Literal && source.value->type->isString()) {
    join->pieces.push_back({source.value->bytes});
  } else {
    binder.refuse(source.value->place, "cannot-bind",
                  "a constant piece of a text must be a string, a character or an integer");
  }
}

class PieceOfText : public Placement {
public:
  PieceOfText(Binder &binder, const Item &item, PlacementPtr place, std::vector<Part> uses)
      : Placement(item), context(binder.context), own(std::move(place)), parts(std::move(uses)) {
    if (own) {
      adopt(*own);
      fields = own->fields;
    } else {
      fields = {{item.name, naturalShape(binder, item, parts[0].join->characters())}};
    }
    model::Shape shape = context.shapes[fields.back().shape];
    const char kind = kindOf(binder, shape);
    // A column that is empty is no column to a reader that skips blanks.
    if (kind == 's' && !parts[0].join->target && parts[0].join->pieces.size() > 1) {
      shape.minLength = 1;
      fields.back().shape = context.addShape(std::move(shape));
    }
    for (const Part &part : parts) {
      part.join->pieces[part.piece].kind = kind;
      if (part.join->target)
        paths.push_back(*part.join->target);
    }
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    Datum ahead = record;
    const model::Value *known = nullptr;
    for (std::size_t i = 0; i < fields.size(); ++i)
      known = ahead.next().value();
    if (own)
      own->build(code, site, record);
    Join::Supplied value;
    value.boxed = own && !known ? box(*item.type, own->read(code, site))
                                : abstractOf(code, context, *item.type, fields.back().shape,
                                             known ? Datum(*known) : Datum());
    if (known)
      value.text = textOf(*known);
    else
      value.boxed = defineValue(code, *spec::stringType(), item.name, value.boxed);
    record = ahead;
    for (const Part &part : parts)
      part.join->supply(code, site, part.piece, value);
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    if (own)
      return own->read(code, site);
    return unbox(*item.type, parts[0].join->read(code, site, parts[0].piece));
  }

private:
  char kindOf(const Binder &binder, const model::Shape &shape) const {
    if (item.type->isString() ||
        (item.type->is(spec::TypeKind::Given) && shape.kind == model::ShapeKind::Sequence))
      return 's';
    if (!shape.isScalar() || item.type->is(spec::TypeKind::Enumeration) ||
        item.type->is(spec::TypeKind::Bool))
      binder.refuse(parts[0].join->place, "cannot-bind",
                    fmt::format("'{}' is of type {}, but text can hold only strings, characters "
                                "and numbers",
                                item.name, spec::toString(*item.type)));
    return shape.kind == model::ShapeKind::Real  ? 'r'
           : item.type->is(spec::TypeKind::Char) ? 'c'
                                                 : 'i';
  }

  std::optional<std::string> textOf(const model::Value &value) const {
    const model::Shape &shape = context.shapes[fields.back().shape];
    switch (parts[0].join->pieces[parts[0].piece].kind) {
    case 's': return bytesOf(value);
    case 'c': return std::string(1, static_cast<char>(value.word));
    case 'i': return spec::toString(numberOf(shape, value.word));
    default: return std::nullopt;
    }
  }

  Context &context;
  PlacementPtr own;
  std::vector<Part> parts;
};

class File : public Placement {
public:
  File(Binder &binder, const Item &item, const spec::Mapping &mapping)
      : Placement(item), name(mapping.layout.fileName), entry(entryOf(binder, item)) {
    const auto join = std::make_shared<Join>();
    join->place = mapping.place;
    std::vector<Part> parts;
    const bool isMap = item.type->is(spec::TypeKind::Map);
    if (mapping.parts.empty())
      addColumns(join, *entry.type, {}, parts);
    for (const spec::Mapping &column : mapping.parts) {
      if (!join->pieces.empty())
        join->pieces.push_back({" "});
      addPieces(binder, join, column.source, isMap, parts);
    }
    Scope none(binder.program, "column of " + name);
    line = binding::place(binder, none, entry, parts);
    fields = {{item.name, binder.context.addSequence(line->fields.back().shape,
                                                     {.uniqueness = uniquenessOf(*item.type)})}};
  }

  void build(Code &code, CallSite &, Datum &record) const override {
    const Datum elements = record.next();
    CallSite lines{.object = defineValue(code, *item.type, "lines", "rbt_new_sequence(0)")};
    elements.forEach(code, elements.length(code), [&](const std::string &, Datum element) {
      buildAlone(code, lines, *line, element);
    });
    code.line("rbt_write_lines({}, {});", stringLiteral(name), lines.object);
  }

protected:
  std::string readValue(Code &code, const CallSite &) const override {
    const std::string lines = defineValue(code, *item.type, "lines",
                                          fmt::format("rbt_read_lines({})", stringLiteral(name)));
    code.line("if (rbt_is_nil({}))\n{};", lines,
              misread("the file " + name + " exists", item.place));
    return readCollection(code, item, entry, [&](const Visit &add) {
      forEachIndex(code, lines + ".size", [&](const std::string &index) {
        add(line->read(code, {.object = fmt::format("{}.as.items[{}]", lines, index)}));
      });
    });
  }

private:
  static void addColumns(const std::shared_ptr<Join> &join, const spec::Type &type,
                         const std::vector<std::string> &route, std::vector<Part> &parts) {
    for (const spec::RecordField &field : type.fields) {
      std::vector<std::string> longer = route;
      longer.push_back(field.name);
      addColumns(join, *field.type, longer, parts);
    }
    if (!type.fields.empty())
      return;
    if (!join->pieces.empty())
      join->pieces.push_back({" "});
    parts.push_back({.fields = route, .join = join, .piece = join->pieces.size()});
    join->pieces.emplace_back();
  }

  std::string name;
  Item entry;
  PlacementPtr line;
};

} // namespace

std::vector<std::string> routeOf(const spec::Source &source, bool inEntry) {
  std::vector<std::string> route = source.fields;
  if (inEntry && source.kind != spec::Source::Kind::Whole)
    route.insert(route.begin(), source.kind == spec::Source::Kind::Key ? "key" : "value");
  return route;
}

std::vector<Part> joinParts(Binder &binder, const Scope &scope, const spec::Mapping &mapping,
                            bool inEntry) {
  const auto join = std::make_shared<Join>();
  join->place = mapping.place;
  join->target = scope.resolve(binder, mapping.target);
  join->layout = layoutOf(
      binder, {.name = mapping.target.text, .type = spec::stringType(), .place = mapping.place},
      join->target->type);
  join->longest = binder.context.shapes[join->layout.recipe->shape].maxLength;
  std::vector<Part> parts;
  addPieces(binder, join, mapping.source, inEntry, parts);
  return parts;
}

PlacementPtr placePiece(Binder &binder, const Item &item, PlacementPtr own,
                        std::vector<Part> parts) {
  return std::make_shared<PieceOfText>(binder, item, std::move(own), std::move(parts));
}

PlacementPtr placeFile(Binder &binder, const Item &item, const spec::Mapping &mapping) {
  return std::make_shared<File>(binder, item, mapping);
}

} // namespace rbt::emit::binding
