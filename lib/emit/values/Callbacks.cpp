// Behaviour that is passed in: function pointers, std::function and interfaces.

#include "../code/Functions.h"
#include "../code/Tokens.h"
#include "../stubs/Scripts.h"
#include "Holder.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

std::string definitionOf(Code &user, const Script &script, const std::string &name,
                         std::string_view suffix) {
  const model::Function function = signatureOf(user.program(), script);
  Code code(user.files, user.source, Code::Locals::Vanish);
  CallSite site;
  const std::string head = declareFunction(code, function, name, site);
  play(code, script, site);
  writeReturn(code, function.result, site);
  std::string unused;
  for (const std::string &argument : site.arguments)
    if (code.exporting() && !llvm::is_contained(tokensOf(code.text()), argument))
      unused += fmt::format("{}(void){};", unused.empty() ? "  " : " ", argument);
  return fmt::format("{}{} {{\n{}{}{}}}\n", head, suffix, unused, unused.empty() ? "" : "\n",
                     code.text());
}

struct CallbackHolder : Holds<hold::Callback> {
  using Holds::Holds;

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    if (code.files.isFirst(code.source, name))
      code.files.add(code.source, "\nstatic " + definitionOf(code, *script, name, ""));
    if (script->shape)
      load(code, *script, datum);
    code.line("{} = {};", place, name);
  }
};

struct MockHolder : Holds<hold::Mock, PointedHolder> {
  using Holds::Holds;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {

    if (code.files.isFirst(code.source, name)) {
      std::string overrides;
      for (const Script *method : methods)
        overrides += definitionOf(code, *method,
                                  model::unqualifiedName(code.function(*method->function).name),
                                  " override");
      code.files.add(code.source, fmt::format("\nnamespace {{\nstruct {} : {} {{\n{}}};\n}}\n",
                                              name, code.declare(type), overrides));
    }
    for (const Script *method : methods)
      if (method->shape)
        load(code, *method, datum.next());
    std::string pointer = code.fresh(hint);
    code.line("auto *{} = new {}();", pointer, name);
    deleteLater(code, pointer, storage);
    return pointer;
  }
};

} // namespace

HolderPtr callbackHolder(const Recipe &recipe) {
  return holderAmong<CallbackHolder, MockHolder>(recipe);
}

} // namespace rbt::emit
