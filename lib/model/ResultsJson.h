// The JSON of what suite.json and report.json both hold.
#pragma once

#include "rbt/model/Json.h"
#include "rbt/model/Suite.h"
#include "rbt/model/Unit.h"

/// Shown values are one object, with a key for each.
template <> struct nlohmann::adl_serializer<std::vector<rbt::model::ShownValue>> {
  static void to_json(rbt::model::Json &json, const std::vector<rbt::model::ShownValue> &values) {
    json = rbt::model::Json::object();
    for (const auto &[name, text] : values)
      json[name] = rbt::model::Json::parse(text);
  }
  static void from_json(const rbt::model::Json &json, std::vector<rbt::model::ShownValue> &values) {
    values.clear();
    for (const auto &[name, value] : json.items())
      values.push_back({name, rbt::model::dump(value)});
  }
};

namespace rbt::model {

NLOHMANN_JSON_SERIALIZE_ENUM(FailureKind, {{FailureKind::Postcondition, "postcondition"},
                                           {FailureKind::Invariant, "invariant"},
                                           {FailureKind::Type, "type"},
                                           {FailureKind::Frame, "frame"},
                                           {FailureKind::Precondition, "precondition"},
                                           {FailureKind::Representation, "representation"},
                                           {FailureKind::Expect, "expect"},
                                           {FailureKind::Law, "law"},
                                           {FailureKind::Crash, "crash"},
                                           {FailureKind::Hang, "hang"},
                                           {FailureKind::Exit, "exit"},
                                           {FailureKind::Exception, "exception"},
                                           {FailureKind::Memory, "memory"},
                                           {FailureKind::Undefined, "undefined"},
                                           {FailureKind::Specification, "specification"},
                                           {FailureKind::Changed, "changed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::Recorded, "recorded"},
                                       {Verdict::Passed, "passed"},
                                       {Verdict::Failed, "failed"},
                                       {Verdict::OutsidePre, "outside-pre"}})
NLOHMANN_JSON_SERIALIZE_ENUM(UnitKind, {{UnitKind::Function, "function"},
                                        {UnitKind::Schema, "schema"},
                                        {UnitKind::Law, "law"},
                                        {UnitKind::Histories, "histories"}})

NLOHMANN_JSON_SERIALIZE_ENUM(Hazard, {{Hazard::None, "none"},
                                      {Hazard::Index, "index"},
                                      {Hazard::Overflow, "overflow"},
                                      {Hazard::ShiftCount, "shift-count"},
                                      {Hazard::ShiftedValue, "shifted-value"},
                                      {Hazard::Divisor, "divisor"},
                                      {Hazard::Conversion, "conversion"},
                                      {Hazard::CopyLength, "copy-length"},
                                      {Hazard::Container, "container"},
                                      {Hazard::Unset, "unset"},
                                      {Hazard::MissingResult, "missing-result"},
                                      {Hazard::Assertion, "assertion"}})

RBT_JSON(Assumption, text, evidence, place)
RBT_JSON(Step, call, state)
RBT_JSON(Frame, function, place)
RBT_JSON(Failure, kind, clause, place, detail, inputs, steps, test, suggestedPrecondition, history,
         sequences, foundAfter, stack, alsoIn, reproducer, outputs, known)
RBT_JSON(Test, name, verdict, purposes, inputs, outputs, failure, known)

} // namespace rbt::model
