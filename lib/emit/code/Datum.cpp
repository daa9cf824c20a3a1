#include "Datum.h"

namespace rbt::emit {

std::string Datum::length(Code &code) const {
  if (known)
    return std::to_string(known->items.size());
  std::string name = code.fresh("length");
  code.line("const __SIZE_TYPE__ {} = *rbt_input++;", name);
  return name;
}

void Datum::forEach(Code &code, const std::string &length, const ElementWriter &body) const {
  if (known) {
    for (std::size_t i = 0; i < known->items.size(); ++i)
      body(std::to_string(i), Datum(known->items[i]));
    return;
  }
  const std::string index = code.fresh("index");
  code.line("__SIZE_TYPE__ {};", index);
  code.block(fmt::format("for ({0} = 0; {0} < {1}; ++{0})", index, length),
             [&] { body(index, Datum()); });
}

void Datum::choose(Code &code, std::size_t alternatives, const AlternativeWriter &body) const {
  if (known) {
    body(known->word, Datum(known->items[0]));
    return;
  }
  code.block("switch (*rbt_input++)", [&] {
    for (std::size_t i = 0; i < alternatives; ++i)
      code.block(i + 1 < alternatives ? fmt::format("case {}:", i) : "default:", [&] {
        body(i, Datum());
        code.line("break;");
      });
  });
}

model::Value simplestOf(const model::ShapeTable &shapes, const std::vector<model::Field> &fields) {
  model::Value record;
  for (const model::Field &field : fields)
    record.items.push_back(model::simplestValue(shapes, field.shape));
  return record;
}

} // namespace rbt::emit
