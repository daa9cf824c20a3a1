// Values that are held as text: `conc(...)`, and the lines of a file.

#include "Placements.h"
#include "rbt/spec/Constants.h"

namespace rbt::plan {
namespace {

/// The widest run of characters that has none of the constant pieces', so the text splits again.
model::Shape charactersIn(const Join &join) {
  model::Shape best = model::integerShape(8, false);
  best.kind = model::ShapeKind::Character;
  best.greatest = 0;
  std::string taken = join.target ? "" : "\n";
  for (const Join::Piece &piece : join.pieces)
    taken += piece.fixed.value_or("");
  const model::Word least = join.target ? 1 : ' ';
  for (model::Word first = least, code = least; code <= '~'; ++code)
    if (taken.find(static_cast<char>(code)) != std::string::npos)
      first = code + 1;
    else if (first <= 'a' && code >= 'a')
      std::tie(best.least, best.greatest) = std::pair(first, code);
  if (best.greatest == 0)
    std::tie(best.least, best.greatest) = std::pair('0', '9');
  return best;
}

void addPieces(const Binder &binder, Join *join, const spec::Source &source, bool inEntry,
               std::vector<Part> &parts) {
  if (source.kind == spec::Source::Kind::Concatenation) {
    for (const spec::Source &piece : source.pieces)
      addPieces(binder, join, piece, inEntry, parts);
  } else if (source.kind != spec::Source::Kind::Constant) {
    parts.push_back({routeOf(source, inEntry), nullptr, join, join->pieces.size()});
    join->pieces.emplace_back();
  } else if (const auto number = spec::constantInteger(*source.value)) {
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

void addColumns(Join *join, const spec::Type &type, const std::vector<std::string> &route,
                std::vector<Part> &parts) {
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

char kindOf(const Binder &binder, const Item &item, const model::Shape &shape,
            const model::Place &place) {
  if (item.type->isString() ||
      (item.type->is(spec::TypeKind::Given) && shape.kind == model::ShapeKind::Sequence))
    return 's';
  if (!shape.isScalar() || item.type->is(spec::TypeKind::Enumeration) ||
      item.type->is(spec::TypeKind::Bool))
    binder.refuse(place, "cannot-bind",
                  fmt::format("'{}' is of type {}, but text can hold only strings, characters "
                              "and numbers",
                              item.name, spec::toString(*item.type)));
  return shape.kind == model::ShapeKind::Real  ? 'r'
         : item.type->is(spec::TypeKind::Char) ? 'c'
                                               : 'i';
}

} // namespace

std::vector<std::string> routeOf(const spec::Source &source, bool inEntry) {
  std::vector<std::string> route = source.fields;
  if (inEntry && source.kind != spec::Source::Kind::Whole)
    route.insert(route.begin(), source.kind == spec::Source::Kind::Key ? "key" : "value");
  return route;
}

std::vector<Part> joinParts(Binder &binder, const Scope &scope, const spec::Mapping &mapping,
                            bool inEntry) {
  Join *join = binder.planner.plan.add(Join{.place = mapping.place});
  join->target = scope.resolve(binder, mapping.target);
  const Layout layout = layoutOf(
      binder, {.name = mapping.target.text, .type = spec::stringType(), .place = mapping.place},
      join->target->type);
  join->recipe = layout.recipe;
  join->reader = layout.reader;
  std::vector<Part> parts;
  addPieces(binder, join, mapping.source, inEntry, parts);
  return parts;
}

PlacementPtr placePiece(Binder &binder, const Item &item, PlacementPtr own,
                        std::vector<Part> parts) {
  Planner &planner = binder.planner;
  const Join &first = *parts[0].join;
  Placing placing(item);
  if (own)
    binder.adopt(placing, own);
  placing.fields =
      own ? own->fields
          : std::vector<model::Field>{{item.name, naturalShape(binder, item, charactersIn(first))}};
  model::Shape shape = planner.shapes[placing.fields.back().shape];
  const char kind = kindOf(binder, item, shape, first.place);
  // A column that is empty is no column to a reader that skips blanks.
  if (kind == 's' && !first.target && first.pieces.size() > 1) {
    shape.minLength = 1;
    placing.fields.back().shape = planner.addShape(std::move(shape));
  }
  placed::InText &text = placing.how.emplace<placed::InText>(placed::InText{own});
  for (const Part &part : parts) {
    part.join->pieces[part.piece].kind = kind;
    text.joins.push_back(part.join);
    text.pieces.push_back(part.piece);
    if (part.join->target)
      placing.paths.push_back(*part.join->target);
  }
  return binder.add(std::move(placing));
}

PlacementPtr placeFile(Binder &binder, const Item &item, const spec::Mapping &mapping) {
  const std::string &name = mapping.layout.fileName;
  const Item entry = entryOf(item);
  Join *join = binder.planner.plan.add(Join{.place = mapping.place});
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
  const PlacementPtr line = place(binder, none, entry, parts);
  Placing placing(item);
  placing.how = placed::InFile{name, line};
  placing.fields = {
      {item.name, binder.planner.addSequence(line->fields.back().shape,
                                             {.uniqueness = uniquenessOf(*item.type)})}};
  return binder.add(std::move(placing));
}

} // namespace rbt::plan
