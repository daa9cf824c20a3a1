// Values for the arguments that a schema leaves to the search.
#pragma once

#include "../UnitContext.h"

#include <deque>
#include <map>

namespace rbt::search {

/// The latest integers and strings that one sequence has met: in its arguments, in its state, and
/// as the operands of conditions. An argument that satisfies `pre` is most often one of them.
class RecentValues {
public:
  void addArguments(const model::ShapeTable &shapes, model::ShapeId shape,
                    const model::Value &value);
  /// The result must be one of the executor's last run. `tried` are the words of its new calls.
  void addResult(const execute::Executor &executor, const Result &result,
                 std::span<const Word> tried);

  std::deque<Word> integers;
  std::deque<Words> strings;
};

class ArgumentChooser {
public:
  explicit ArgumentChooser(UnitContext &context);

  /// The call as a value of `callShape`, with its free arguments chosen.
  model::Value complete(const model::CallPattern &pattern, const RecentValues &recent);
  /// The words of the input's fields before its calls.
  Words drawSetting();

  const model::ShapeId callShape;

private:
  const std::vector<model::Value> &catalogueOf(model::ShapeId arguments);
  void recall(model::ShapeId id, model::Value &value, const RecentValues &recent);

  UnitContext &context;
  generate::Generator generator;
  std::map<model::ShapeId, std::vector<model::Value>> catalogues;
};

/// The shape of one call of a schema.
model::ShapeId callShapeOf(const UnitContext &context);

} // namespace rbt::search
