// Recipes for FILE *, standard streams and the paths of files.
#include "Catalogue.h"
#include "Literals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

class FileRecipe : public Recipe {
public:
  FileRecipe(model::TypeId type, model::ShapeId shape, std::string opener)
      : Recipe(type, shape), opener(std::move(opener)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return Literal{opened(code, Datum(value))};
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const std::string file = opened(code, datum);
    code.line("{} = {};", place, file);
  }

private:
  std::string opened(Code &code, Datum datum) const {
    return code.cast(type, fmt::format("{}({})", opener, defineBytes(code, datum)));
  }

  std::string opener;
};

class PathRecipe : public FileRecipe {
public:
  PathRecipe(model::TypeId type, model::ShapeId shape) : FileRecipe(type, shape, "rbt_file_with") {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return value.word ? FileRecipe::literal(code, value.items[0]) : Literal{missing(code)};
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    datum.choose(code, 2, [&](std::size_t exists, Datum content) {
      if (exists)
        FileRecipe::fillFrom(code, place, content);
      else
        code.line("{} = {};", place, missing(code));
    });
  }

private:
  std::string missing(const Code &code) const { return code.cast(type, "\"no-such-folder/file\""); }
};

/// A stream with no descriptor takes no system call, but some functions refuse it.
bool mayNeedDescriptors(const Context &context) {
  return llvm::any_of(context.program.functions, [&](const model::Function &function) {
    const bool isUnseen =
        function.definition != model::Definition::Instrumented && !function.inSystemHeader;
    return isLibraryFunction(function, "fileno fileno_unlocked freopen fwide fgetwc getwc fgetws "
                                       "fputwc putwc fputws fwprintf vfwprintf fwscanf") ||
           (isUnseen && llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
              return context.type(context.type(parameter.type).target).name == "_IO_FILE";
            }));
  });
}

/// The user's file need not include <sstream>, so the stream comes from the runtime.
class StandardStreamRecipe : public Recipe {
public:
  using Recipe::Recipe;

  std::string create(Code &code, std::string_view hint, Datum datum, Storage) const override {
    const std::string bytes = defineBytes(code, datum);
    if (code.type(type).name.ends_with("fstream")) {
      std::string name = code.fresh(hint);
      code.line("auto *{} = new {}(rbt_file_with({}));", name, code.declare(type), bytes);
      deleteLater(code, name, Storage::Test);
      return name;
    }
    code.files.usesStreams = true;
    std::string name = code.fresh(hint);
    code.line("auto *{} = ({})rbt_{}_with({});", name, code.declarePointer(type),
              code.type(type).name.substr(std::string_view("basic_").size()), bytes);
    return name;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(create(code, hint, datum, Storage::Test));
  }
};

} // namespace

bool isLibraryFunction(const model::Function &function, std::string_view names) {
  return function.inSystemHeader &&
         llvm::is_contained(llvm::split(names, ' '), llvm::StringRef(function.name));
}

bool opensFiles(const model::Function &function) {
  return isLibraryFunction(function,
                           "fopen fopen64 freopen open open64 openat creat mkdir mkstemp") ||
         (function.inSystemHeader && llvm::StringRef(function.name).contains("fstream"));
}

bool usesDescriptors(const model::Function &function) {
  return isLibraryFunction(function, "read write pread pwrite readv writev close fdopen fstat "
                                     "lseek ftruncate mmap ioctl fcntl dprintf");
}

model::ShapeId contentShape(Context &context) {
  model::Shape byte = model::integerShape(8, false);
  byte.kind = model::ShapeKind::Character;
  return context.addSequence(context.addShape(byte));
}

std::string defineBytes(Code &code, Datum datum) {
  const std::string length = datum.length(code);
  if (datum.value())
    return stringLiteral(bytesOf(*datum.value())) + ", " + length;
  return fmt::format("rbt_next_bytes({0}), {0}", length);
}

RecipePtr streamRecipe(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  if (type.kind == model::TypeKind::Pointer)
    return std::make_shared<FileRecipe>(id, contentShape(context),
                                        mayNeedDescriptors(context) ? "rbt_stream_with"
                                                                    : "rbt_memory_stream_with");
  const bool isOutput = type.name.starts_with("basic_o");
  if (type.arguments.empty() || context.type(type.arguments[0]).bytes != 1)
    throw unbuildable(type);
  const model::ShapeId content = contentShape(context);
  if (isOutput)
    context.shapes[content].maxLength = 0;
  return std::make_shared<StandardStreamRecipe>(id, content);
}

RecipePtr descriptorRecipe(Context &context, model::TypeId type) {
  return std::make_shared<FileRecipe>(type, contentShape(context), "rbt_descriptor_with");
}

RecipePtr pathRecipe(Context &context, model::TypeId type) {
  const model::ShapeId shape = context.addChoice(
      {{"no such file", context.addRecord({})}, {"file holding", contentShape(context)}});
  return std::make_shared<PathRecipe>(type, shape);
}

} // namespace rbt::emit
