#include "CodeBlocks.h"

#include "../harness/Literals.h"
#include "PlainValues.h"
#include "layouts/Values.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {
namespace {

/// The identifiers that no `.` or `->` selects.
std::set<std::string> freeWordsOf(llvm::StringRef code) {
  const auto isLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  std::set<std::string> words;
  for (llvm::StringRef rest = code.drop_until(isLetter); !rest.empty();
       rest = rest.drop_while(isLetter).drop_until(isLetter)) {
    const llvm::StringRef before = code.drop_back(rest.size()).rtrim();
    if (!before.ends_with(".") && !before.ends_with("->"))
      words.insert(rest.take_while(isLetter).str());
  }
  return words;
}

bool worksOnObject(const model::Function &function) {
  return function.kind == model::FunctionKind::Method;
}

std::set<std::string> namesOfObject(const model::Program &program,
                                    const model::Function &function) {
  if (!worksOnObject(function))
    return {};
  std::set<std::string> names{"this"};
  for (const Path &member : membersOf(program, {.type = *function.owner}))
    names.insert(member.name);
  for (const model::FunctionId method : program.types[*function.owner].methods)
    if (worksOnObject(program.functions[method]))
      names.insert(model::unqualifiedName(program.functions[method].name));
  return names;
}

/// What code can name around this function and perhaps not around another. Scalar parameters are
/// left out, since the code's own variables often have such names.
std::set<std::string> namesPeculiarTo(const model::Program &program,
                                      const model::Function &function) {
  std::set<std::string> names = namesOfObject(program, function);
  for (const model::Parameter &parameter : function.parameters)
    if (!isScalar(program.types[parameter.type]))
      names.insert(parameter.name);
  for (const model::Global &global : program.globals)
    if (!global.isExternal && global.source == function.source)
      names.insert(global.name);
  for (const model::Function &other : program.functions)
    if (!other.isExternal && other.source == function.source)
      names.insert(other.name);
  return names;
}

/// The boxed value of a scalar or a record, whose scalars are the next arguments of `yield`.
std::string yielded(Binder &binder, const spec::CodeBlock &block, const spec::Type &type,
                    std::vector<std::string> &parameters) {
  if (isPlainScalar(type))
    return boxPlain(binder, type,
                    parameters.emplace_back(fmt::format("rbt_{}", parameters.size())));
  if (!type.is(spec::TypeKind::Record))
    binder.refuse(block.place, "cannot-bind",
                  fmt::format("'observe' cannot give a {}, which is part of '{}'",
                              spec::toString(type), block.observed->name));
  std::string values;
  for (const spec::RecordField &field : type.fields)
    values += ", " + yielded(binder, block, *field.type, parameters);
  return fmt::format("rbt_record({}, {}{})", fieldNames(type), type.fields.size(), values);
}

class Observed : public Placement {
public:
  Observed(Binder &binder, const Item &item, UserCodePtr reader, PlacementPtr place,
           const std::vector<UserCodePtr> &setups)
      : Placement(item), context(binder.context), observe(std::move(reader)),
        built(std::move(place)) {
    prerequisites = observe->roots;
    if (built) {
      adopt(*built);
      fields = built->fields;
    }
    for (const UserCodePtr &setup : setups) {
      if (built || !setup->names(item.name))
        continue;
      if (holder.empty()) {
        model::Shape characters = model::integerShape(8, false);
        characters.kind = model::ShapeKind::Character;
        characters.least = 1;
        holder = binder.freshName("chosen " + item.name);
        fields = {{item.name, naturalShape(binder, item, characters)}};
      }
      setup->supply(*observe->block.observed, holder);
      this->setups.push_back(setup);
    }
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    if (built)
      return built->build(code, site, record);
    for (const UserCodePtr &setup : setups)
      setup->define(code.files, code.source);
    if (!fields.empty())
      code.line("{} = {};", holder,
                abstractOf(code, context, *item.type, fields[0].shape, record.next()));
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    return unbox(*item.type, observe->call(code, site));
  }

private:
  Context &context;
  UserCodePtr observe;
  PlacementPtr built;
  std::vector<UserCodePtr> setups;
  std::string holder;
};

} // namespace

UserCodePtr UserCode::of(Binder &binder, const spec::CodeBlock &block, model::FunctionId id) {
  const model::Program &program = binder.program;
  auto code = std::make_shared<UserCode>(binder, block, id);
  std::set<std::string> own = namesPeculiarTo(program, program.functions[id]);
  for (const spec::CodeBlock &other : binder.specification.codeBlocks)
    if (other.observed)
      own.insert(other.observed->name);
  for (const spec::Process &process : binder.specification.processes)
    for (const std::string &name : namesPeculiarTo(program, program.functions[*process.function]))
      if (code->names(name) && !own.contains(name))
        return nullptr;
  return code;
}

UserCode::UserCode(Binder &binder, const spec::CodeBlock &block, model::FunctionId id)
    : block(block), binder(binder), function(binder.program.functions[id]),
      words(freeWordsOf(block.code)) {
  const std::string kind = block.observed ? "observe " + block.observed->name
                           : block.kind == spec::CodeBlock::Kind::Setup ? "setup"
                                                                        : "teardown";
  name = binder.freshName(kind + " for " + function.name);
  hasObject = llvm::any_of(namesOfObject(binder.program, function),
                           [&](const std::string &member) { return names(member); });
  if (hasObject)
    roots.push_back({.type = *function.owner});
  const Scope scope(binder.context, id, true);
  for (const model::Parameter &parameter : function.parameters)
    if (names(parameter.name))
      roots.push_back(*scope.find(parameter.name));
}

void UserCode::supply(const spec::Variable &variable, const std::string &holder) {
  supplied.emplace_back(&variable, holder);
}

/// A harness follows text whose macros are gone, so those that are constants are defined again.
std::string UserCode::macros(const Code &code, bool defines) const {
  std::map<std::string, std::string> values{{"NULL", code.isCxx() ? "__null" : "((void *)0)"}};
  for (const auto &[word, constant] : binder.program.constants)
    values.try_emplace(word, constant.kind == model::Constant::Kind::String
                                 ? stringLiteral(constant.text)
                                 : "(" + constant.text + ")");
  for (const model::Type &type : binder.program.types)
    for (const model::Enumerator &enumerator : type.enumerators)
      values.erase(enumerator.name);
  std::string text;
  for (const auto &[word, value] : values)
    if (names(word) && !code.exporting())
      text += defines ? fmt::format("#define {} {}\n", word, value) : "#undef " + word + "\n";
  return text;
}

void UserCode::writeObservation(Code &code, const std::string &text) const {
  const spec::Type &type = *block.observed->type;
  const std::string &variable = block.observed->name;
  const bool isMany = type.isCollection() && !type.isString();
  const bool returns = names("return") || block.code.find(';') == std::string::npos;
  std::vector<std::string> parameters;
  std::string append;
  for (const spec::Type *part : isMany ? std::vector{type.key, type.element} : std::vector{&type})
    if (part)
      append +=
          fmt::format("rbt_append(rbt_seen, {}), ", yielded(binder, block, *part, parameters));
  code.line("#define yield({}) ({}(void)0)", llvm::join(parameters, ", "), append);
  const std::string body = names("return") ? text : "return (" + text + ");";
  if (names("yield")) {
    code.line("{}", text);
  } else if (returns && code.isCxx() && parameters.size() == (type.key ? 2 : 1)) {
    code.line("auto &&rbt_given = [&] {{ {} }}();", body);
    code.line("{}yield({});", isMany ? "for (auto &&rbt_one : rbt_given) " : "",
              type.key ? "rbt_one.first, rbt_one.second"
              : isMany ? "rbt_one"
                       : "rbt_given");
  } else if (returns && isPlainScalar(type)) {
    const std::string helper = name + "_value";
    std::vector<std::string> declared;
    std::vector<std::string> passed;
    for (const Path &root : roots) {
      declared.push_back(code.declare(root.type, root.name));
      passed.push_back(root.name);
    }
    code.files.add(code.source,
                   fmt::format("\n{}static {} {}({}) {{\n{}\n}}\n{}", macros(code, true),
                               plainScalarType(binder, type), helper,
                               declared.empty() ? "void" : llvm::join(declared, ", "), body,
                               macros(code, false)));
    code.line("yield({}({}));", helper, llvm::join(passed, ", "));
  } else if (!returns && isPlainScalar(type) && names(variable)) {
    code.line("{} {} = 0;", plainScalarType(binder, type), variable);
    code.line("{}", text);
    code.line("yield({});", variable);
  } else {
    binder.refuse(block.place, "cannot-bind",
                  fmt::format("this code must give '{}' with yield({})", variable,
                              parameters.size() == 1 ? "VALUE" : "VALUE, ..."));
  }
  code.line("#undef yield");
}

void UserCode::writeBody(Code &code) const {
  // The compiler's complaints then have the specification's lines.
  const std::string text =
      code.exporting() ? llvm::StringRef(block.code).trim().str() + "\n"
                       : fmt::format("\n#line {} {}\n{}\n#line 1 \"rbt-shared\"\n",
                                     block.place.line, stringLiteral(block.place.file), block.code);
  if (block.observed)
    return writeObservation(code, text);
  code.block("", [&] {
    for (const auto &[variable, holder] : supplied) {
      if (code.files.isFirst(code.source, holder))
        code.files.add(code.source, fmt::format("\nstatic rbt_value {};\n", holder));
      definePlain(binder, code, *variable, holder);
    }
    code.block("", [&] { code.line("{}", text); });
  });
}

void UserCode::define(GeneratedFiles &files, model::SourceId source) const {
  files.include(source, "\"rbt_blocks.h\"");
  defineOnce(files, source, name, [&](Code &code) {
    std::vector<std::string> declared(block.observed != nullptr, "rbt_value *rbt_seen");
    std::vector<std::string> passed(block.observed != nullptr, "&rbt_seen");
    std::vector<std::string> taken(hasObject, "const void *rbt_object");
    for (const Path &root : llvm::drop_begin(roots, hasObject)) {
      const bool isByValue = isScalar(code.type(root.type)) ||
                             code.type(root.type).kind == model::TypeKind::Pointer || !code.isCxx();
      taken.push_back(
          declared.emplace_back(code.declare(root.type, (isByValue ? "" : "&") + root.name)));
      passed.push_back(root.name);
    }
    Code inner(files, source, Code::Locals::Vanish);
    writeBody(inner);
    const std::string run =
        fmt::format("RBT_GENERATED void {}_code({}) {{\n{}}}\n", name,
                    declared.empty() ? "void" : llvm::join(declared, ", "), inner.text());
    files.add(source, "\n" + macros(code, true) +
                          (hasObject ? fmt::format("struct {}_scope : {} {{\n{}}};\n", name,
                                                   code.declare(*function.owner), run)
                                     : "static " + run) +
                          macros(code, false));
    if (block.observed)
      code.line("rbt_value rbt_seen = rbt_new_sequence(0);");
    if (!code.exporting()) {
      files.include(source, "\"rbt_monitors.h\"");
      code.line("const unsigned rbt_checks_left = rbt_monitoring.checks_left;");
      code.line("rbt_monitoring.checks_left = 0;");
    }
    code.line("{}{}_code({});", hasObject ? fmt::format("(({}_scope *)rbt_object)->", name) : "",
              name, llvm::join(passed, ", "));
    if (!code.exporting())
      code.line("rbt_monitoring.checks_left = rbt_checks_left;");
    if (const spec::Variable *variable = block.observed) {
      const spec::Type &type = *variable->type;
      code.line("return rbt_observed(rbt_seen, {}, {});",
                type.key                                      ? "RBT_IS_MAP"
                : type.is(spec::TypeKind::Set)                ? "RBT_IS_SET"
                : isPlainScalar(type) || !type.isCollection() ? "RBT_IS_NIL"
                                                              : "RBT_IS_SEQUENCE",
                clauseAt(fmt::format("'observe' gives one value of {}, and no element twice",
                                     variable->name),
                         block.place));
    }
    return fmt::format("static {} {}({})", block.observed ? "rbt_value" : "void", name,
                       taken.empty() ? "void" : llvm::join(taken, ", "));
  });
}

std::string UserCode::call(Code &code, const CallSite &site) const {
  define(code.files, code.source);
  std::vector<std::string> arguments;
  arguments.reserve(roots.size());
  for (const Path &root : roots)
    arguments.push_back(root.kind == Path::Kind::Object ? code.addressOf(site.object)
                                                        : root.in(site));
  return fmt::format("{}({})", name, llvm::join(arguments, ", "));
}

PlacementPtr placeObserved(Binder &binder, const Item &item, UserCodePtr observe,
                           PlacementPtr built, const std::vector<UserCodePtr> &setups) {
  return std::make_shared<Observed>(binder, item, std::move(observe), std::move(built), setups);
}

} // namespace rbt::emit::binding
