// FILE *, descriptors, standard streams and the paths of files.

#include "Holder.h"

namespace rbt::emit {
namespace {

struct FileHolder : Holds<hold::File> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    if (access != Access::Path)
      return Literal{opened(code, Datum(value))};
    return Literal{value.word ? opened(code, Datum(value.items[0])) : missing(code)};
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const auto assign = [&](std::size_t exists, Datum content) {
      code.line("{} = {};", place, exists ? opened(code, content) : missing(code));
    };
    if (access == Access::Path)
      datum.choose(code, 2, assign);
    else
      assign(1, datum);
  }

  std::string opened(Code &code, Datum datum) const {
    constexpr std::array openers{"stream", "memory_stream", "descriptor", "file"};
    return code.cast(type, fmt::format("rbt_{}_with({})", openers[static_cast<std::size_t>(access)],
                                       defineBytes(code, datum)));
  }

  std::string missing(const Code &code) const { return code.cast(type, "\"no-such-folder/file\""); }
};

/// The user's file need not include <sstream>, so the stream comes from the runtime.
struct StandardStreamHolder : PointedHolder {
  using PointedHolder::PointedHolder;

  std::string createFrom(Code &code, std::string_view hint, Datum datum, Storage) const override {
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
};

} // namespace

HolderPtr fileHolder(const Recipe &recipe) {
  const auto *file = std::get_if<hold::File>(&recipe.how);
  if (file && file->access == hold::File::Access::StandardStream)
    return std::make_unique<StandardStreamHolder>(recipe);
  return holderAmong<FileHolder>(recipe);
}

} // namespace rbt::emit
