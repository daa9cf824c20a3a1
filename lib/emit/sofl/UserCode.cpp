
#include "UserCode.h"
#include "AbstractValues.h"
#include "Paths.h"
#include "PlainValues.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using BlockKind = spec::CodeBlock::Kind;

/// The boxed value of a scalar or a record, whose scalars are the next arguments of `yield`.
std::string yielded(const Code &code, const spec::Type &type,
                    std::vector<std::string> &parameters) {
  if (type.isPlainScalar())
    return boxPlain(code, type, parameters.emplace_back(fmt::format("rbt_{}", parameters.size())));
  std::string values;
  for (const spec::RecordField &field : type.fields)
    values += ", " + yielded(code, *field.type, parameters);
  return fmt::format("rbt_record({}, {}{})", fieldNames(type), type.fields.size(), values);
}

/// What the generated function takes by value, or by address so that the block can assign to it.
bool isCopied(const Code &code, const Path &root) {
  return root.kind == Path::Kind::Parameter &&
         (isScalar(code.type(root.type)) || code.type(root.type).kind == model::TypeKind::Pointer ||
          !code.isCxx());
}

class UserCodeWriter {
public:
  UserCodeWriter(Code &code, const UserCode &user)
      : code(code), user(user), block(*user.block),
        hasObject(!user.roots.empty() && user.roots[0].kind == Path::Kind::Object) {}

  /// Defines the block as a function of its own. Writes the body of the one that calls it, and
  /// gives that one's head.
  std::string write() {
    Code inner(code.files, code.source, Code::Locals::Vanish);
    std::vector<std::string> declared(block.observed != nullptr, "rbt_value *rbt_seen");
    std::vector<std::string> passed(block.observed != nullptr, "&rbt_seen");
    std::vector<std::string> taken(hasObject, "const void *rbt_object");
    for (const Path &root : llvm::drop_begin(user.roots, hasObject)) {
      const bool isAssignable = block.kind == BlockKind::Setup && isCopied(code, root);
      const std::string &name = passed.emplace_back((isAssignable ? "rbt_at_" : "") + root.name);
      taken.push_back(declared.emplace_back(
          isAssignable ? code.declarePointer(root.type, name)
                       : code.declare(root.type, (isCopied(code, root) ? "" : "&") + name)));
      if (isAssignable)
        inner.line("{} = *{};\nRBT_COPY_BACK({}, {});", code.declare(root.type, root.name), name,
                   name, root.name);
    }
    writeBody(inner);
    const std::string &name = user.name;
    const std::string run =
        fmt::format("RBT_GENERATED void {}_code({}) {{\n{}}}\n", name,
                    declared.empty() ? "void" : llvm::join(declared, ", "), inner.text());
    code.files.add(code.source,
                   "\n" + macros(true) +
                       (hasObject ? fmt::format("struct {}_scope : {} {{\n{}}};\n", name,
                                                code.declare(user.roots[0].type), run)
                                  : "static " + run) +
                       macros(false));
    if (block.observed)
      code.line("rbt_value rbt_seen = rbt_new_sequence(0);");
    if (!code.exporting()) {
      code.files.include(code.source, "\"rbt_monitors.h\"");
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
                type.key                                       ? "RBT_IS_MAP"
                : type.is(spec::TypeKind::Set)                 ? "RBT_IS_SET"
                : type.isPlainScalar() || !type.isCollection() ? "RBT_IS_NIL"
                                                               : "RBT_IS_SEQUENCE",
                clauseAt(code,
                         fmt::format("'observe' gives one value of {}, and no element twice",
                                     variable->name),
                         block.place));
    }
    return fmt::format("static {} {}({})", block.observed ? "rbt_value" : "void", name,
                       taken.empty() ? "void" : llvm::join(taken, ", "));
  }

private:
  std::string macros(bool defines) const {
    std::string text;
    for (const std::string &word : code.exporting() ? std::vector<std::string>{} : user.macros)
      text += defines ? fmt::format("#define {} {}\n", word, valueOfMacro(word))
                      : "#undef " + word + "\n";
    return text;
  }

  std::string valueOfMacro(const std::string &word) const {
    if (word == "NULL")
      return code.isCxx() ? "__null" : "((void *)0)";
    const model::Constant &constant = code.program().constants.at(word);
    return constant.kind == model::Constant::Kind::String ? model::stringLiteral(constant.text)
                                                          : "(" + constant.text + ")";
  }

  void writeObservation(Code &body, const std::string &text) const {
    const spec::Type &type = *block.observed->type;
    const std::string &variable = block.observed->name;
    const bool isMany = type.isCollection() && !type.isString();
    std::vector<std::string> parameters;
    std::string append;
    for (const spec::Type *part : isMany ? std::vector{type.key, type.element} : std::vector{&type})
      if (part)
        append += fmt::format("rbt_append(rbt_seen, {}), ", yielded(code, *part, parameters));
    body.line("#define yield({}) ({}(void)0)", llvm::join(parameters, ", "), append);
    const std::string returned = block.names("return") ? text : "return (" + text + ");";
    if (user.giving == UserCode::Giving::Yields) {
      body.line("{}", text);
    } else if (user.giving == UserCode::Giving::ReturnsInCxx) {
      body.line("auto &&rbt_given = [&] {{ {} }}();", returned);
      body.line("{}yield({});", isMany ? "for (auto &&rbt_one : rbt_given) " : "",
                type.key ? "rbt_one.first, rbt_one.second"
                : isMany ? "rbt_one"
                         : "rbt_given");
    } else if (user.giving == UserCode::Giving::Returns) {
      const std::string helper = user.name + "_value";
      std::vector<std::string> declared;
      std::vector<std::string> passed;
      for (const Path &root : user.roots) {
        declared.push_back(code.declare(root.type, root.name));
        passed.push_back(root.name);
      }
      code.files.add(code.source,
                     fmt::format("\n{}static {} {}({}) {{\n{}\n}}\n{}", macros(true),
                                 plainScalarType(code, type), helper,
                                 declared.empty() ? "void" : llvm::join(declared, ", "), returned,
                                 macros(false)));
      body.line("yield({}({}));", helper, llvm::join(passed, ", "));
    } else {
      body.line("{} {} = 0;", plainScalarType(code, type), variable);
      body.line("{}", text);
      body.line("yield({});", variable);
    }
    body.line("#undef yield");
  }

  void writeBody(Code &body) const {
    // The compiler's complaints then have the specification's lines.
    const std::string text =
        code.exporting()
            ? llvm::StringRef(block.code).trim().str() + "\n"
            : fmt::format("\n#line {} {}\n{}\n#line 1 \"rbt-shared\"\n", block.place.line,
                          model::stringLiteral(block.place.file), block.code);
    if (block.observed)
      return writeObservation(body, text);
    body.block("", [&] {
      for (const auto &[variable, holder] : user.supplied) {
        if (code.files.isFirst(code.source, holder))
          code.files.add(code.source, fmt::format("\nstatic rbt_value {};\n", holder));
        definePlain(body, *variable, holder);
      }
      body.block("", [&] { body.line("{}", text); });
    });
  }

  Code &code;
  const UserCode &user;
  const spec::CodeBlock &block;
  const bool hasObject;
};

} // namespace

void defineUserCode(GeneratedFiles &files, const UserCode &user, model::SourceId source) {
  files.include(source, "\"rbt_blocks.h\"");
  defineOnce(files, source, user.name,
             [&](Code &code) { return UserCodeWriter(code, user).write(); });
}

std::string callOf(Code &code, const UserCode &user, const CallSite &site) {
  defineUserCode(code.files, user, code.source);
  std::vector<std::string> arguments;
  for (const Path &root : user.roots) {
    const bool isByAddress = root.kind == Path::Kind::Object ||
                             (user.block->kind == BlockKind::Setup && isCopied(code, root));
    arguments.push_back(isByAddress ? code.addressOf(objectAt(root, site)) : objectAt(root, site));
  }
  return fmt::format("{}({})", user.name, llvm::join(arguments, ", "));
}

void runSetUp(Code &code, const Binding &binding, CallSite &site) {
  for (const UserCode *user : binding.blocks) {
    if (user->block->kind != BlockKind::Setup)
      continue;
    for (const Path &root : user->roots) {
      if (!isCopied(code, root))
        continue;
      const std::string given = std::exchange(site.arguments[root.index], code.fresh(root.name));
      code.line("{} = {};", code.declare(root.type, site.arguments[root.index]), given);
    }
    code.line("{};", callOf(code, *user, site));
  }
}

std::string tearDownOf(Code &code, const Binding &binding, const CallSite &site) {
  std::vector<std::string> calls;
  for (const UserCode *user : binding.blocks)
    if (user->block->kind == BlockKind::Teardown)
      calls.push_back(callOf(code, *user, site) + ";");
  return llvm::join(calls, " ");
}

} // namespace rbt::emit
