// A plan as JSON. A pointer is the number of what it leads to, a variant is its alternative's
// number with its value, and a member that is zero or empty has no key.

#include "Fields.h"
#include "References.h"
#include "rbt/plan/Planning.h"

#include <filesystem>

namespace rbt::plan {
namespace {

using model::Json;

template <class T>
constexpr bool isPlain =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

constexpr std::array tableNames{"recipes",    "calls",   "repetitions", "scripts", "allContracts",
                                "placements", "layouts", "joins",       "userCode"};

template <class Nodes, class Visitor> void forEachTable(Nodes &nodes, Visitor &&visit) {
  std::size_t index = 0;
  std::apply([&](auto &...table) { (..., visit(tableNames.at(index++), table)); }, nodes);
}

template <class> struct Tables;
template <class... Nodes> struct Tables<std::tuple<std::deque<Nodes>...>> {
  using Numberings = std::tuple<Numbering<Nodes>...>;
  template <class T> static constexpr bool has = (std::is_same_v<T, Nodes> || ...);
};

/// The numbers of all that a plan's pointers lead to.
class Targets {
public:
  explicit Targets(const spec::Specification &specification) : parts(specification) {}

  void addNodes(const Plan &plan) {
    forEachTable(plan.nodes, [&]<class Node>(const char *, const std::deque<Node> &table) {
      for (const Node &node : table)
        of<Node>().add(&node);
    });
  }

  template <class T> Numbering<T> &of() {
    if constexpr (Tables<decltype(Plan::nodes)>::has<T>)
      return std::get<Numbering<T>>(nodes);
    else
      return std::get<Numbering<T>>(parts.numberings);
  }

  SpecificationParts parts;

private:
  Tables<decltype(Plan::nodes)>::Numberings nodes;
};

class Saver : public Targets {
public:
  using Targets::Targets;

  template <class T> Json write(const T &value) {
    if constexpr (isPlain<T>) {
      return value;
    } else {
      Json object = Json::object();
      forEachField(const_cast<T &>(value),
                   [&]<class Member>(const char *key, const Member &member) {
                     Json json = write(member);
                     if constexpr (isPlain<Member>) {
                       if (member == Member{})
                         return;
                     }
                     if (!json.is_null() &&
                         !(json.is_array() && json.empty() && !requires { member.has_value(); }))
                       object[key] = std::move(json);
                   });
      return object;
    }
  }

  template <class T> Json write(const T *const &pointer) {
    return pointer ? Json(of<T>().numberOf(pointer)) : Json();
  }
  template <class T> Json write(const std::optional<T> &value) {
    return value ? write(*value) : Json();
  }
  Json write(const std::shared_ptr<const Path> &path) { return path ? write(*path) : Json(); }

  template <class T> Json write(const std::vector<T> &values) { return writeAll(values); }
  template <class Range> Json writeAll(const Range &values) {
    Json array = Json::array();
    for (const auto &value : values)
      array.push_back(write(value));
    return array;
  }

  template <class... Alternatives> Json write(const std::variant<Alternatives...> &value) {
    return Json::array(
        {value.index(), std::visit([&](const auto &held) { return write(held); }, value)});
  }

  /// One that the planner has made up is a variable, a number or a truth value.
  Json write(const spec::ExprPtr &expression) {
    if (!expression || of<spec::Expr>().has(expression.get()))
      return write(expression.get());
    if (expression->op == spec::Op::Variable)
      return {{"variable", write(expression->variable)}};
    return {{"number", static_cast<std::int64_t>(expression->integer)},
            {"type", write(expression->type)}};
  }
};

class Loader : public Targets {
public:
  using Targets::Targets;

  template <class T> void read(const Json &json, T &value) {
    if constexpr (isPlain<T>)
      json.get_to(value);
    else
      forEachField(value, [&]<class Member>(const char *key, Member &member) {
        if (const auto found = json.find(key); found != json.end())
          read(*found, member);
        else
          member = Member{};
      });
  }

  template <class T> void read(const Json &json, const T *&pointer) {
    pointer = json.is_null() ? nullptr : of<T>().at(json);
  }
  template <class T> void read(const Json &json, std::optional<T> &value) {
    read(json, value.emplace(T{}));
  }
  void read(const Json &json, std::shared_ptr<const Path> &path) {
    path = std::make_shared<Path>(get<Path>(json));
  }

  template <class T> void read(const Json &json, std::vector<T> &values) {
    values.resize(json.size());
    readAll(json, values);
  }
  template <class Range> void readAll(const Json &json, Range &values) {
    for (std::size_t index = 0; index < values.size(); ++index)
      read(json.at(index), values[index]);
  }

  template <class... Alternatives>
  void read(const Json &json, std::variant<Alternatives...> &value) {
    std::size_t index = 0;
    (..., (json.at(0) == index++ ? void(value = get<Alternatives>(json.at(1))) : void()));
  }

  void read(const Json &json, spec::ExprPtr &expression) {
    if (json.is_number()) {
      expression = parts.expressions.at(json);
    } else if (json.contains("variable")) {
      expression = spec::makeVariable(*get<const spec::Variable *>(json.at("variable")));
    } else {
      const auto *type = get<const spec::Type *>(json.at("type"));
      const std::int64_t number = json.at("number");
      expression =
          type->is(spec::TypeKind::Bool) ? spec::makeBool(number) : spec::makeNumber(number, type);
    }
  }

private:
  template <class T> T get(const Json &json) {
    T value{};
    read(json, value);
    return value;
  }
};

} // namespace

void savePlan(const model::OutFolder &out, const Plan &plan,
              const spec::Specification &specification) {
  Saver saver(specification);
  saver.addNodes(plan);
  Json json = saver.write(plan);
  json["version"] = planVersion;
  json["specification"] = saver.parts.fingerprint();
  forEachTable(plan.nodes,
               [&](const char *key, const auto &table) { json[key] = saver.writeAll(table); });
  model::writeJsonFile(out.plan(), std::move(json));
}

std::optional<Plan> loadPlan(const model::OutFolder &out,
                             const spec::Specification &specification) {
  std::optional<Plan> plan;
  const auto read = [&](const Json &json) {
    Loader loader(specification);
    if (json.at("version") != planVersion || json.at("specification") != loader.parts.fingerprint())
      return;
    plan.emplace().table = model::loadUnits(out.units());
    forEachTable(plan->nodes,
                 [&](const char *key, auto &table) { table.resize(json.at(key).size()); });
    loader.addNodes(*plan);
    forEachTable(plan->nodes,
                 [&](const char *key, auto &table) { loader.readAll(json.at(key), table); });
    loader.read(json, *plan);
  };
  try {
    model::readJsonFile(out.plan(), read);
  } catch (const model::InputError &) {
    return std::nullopt;
  } catch (const std::out_of_range &) {
    return std::nullopt;
  }
  if (plan && plan->programs.size() != plan->table.units.size())
    plan.reset();
  return plan;
}

Plan planIn(const model::OutFolder &out, const model::Program &program,
            const spec::Specification &specification, const std::set<std::string> &wanted) {
  std::optional<Plan> stored = loadPlan(out, specification);
  const auto isPlanned = [&](const std::string &name) {
    return std::ranges::count(stored->table.units, name, &model::Unit::name) > 0;
  };
  if (stored && std::ranges::all_of(wanted, isPlanned))
    return std::move(*stored);
  return makePlan(program, specification, model::loadProbes(out.probes()), wanted);
}

} // namespace rbt::plan
