// The keys that each part of a plan is stored with.
#pragma once

#include "rbt/model/Json.h"
#include "rbt/plan/Plan.h"

#include <concepts>

namespace rbt::plan {

/// Raise it when a stored plan would mean something else. Such a plan is then made again.
inline constexpr int planVersion = 9;

#define RBT_FIELD(member) visit(#member, value.member);
#define RBT_FIELDS(Type, ...)                                                                      \
  template <class Visitor> void forEachField(Type &value, Visitor &&visit) {                       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RBT_FIELD, __VA_ARGS__))                              \
  }

template <class Empty, class Visitor>
  requires std::is_empty_v<Empty>
void forEachField(Empty &, Visitor &&) {}

RBT_FIELDS(model::Place, file, line, column)
RBT_FIELDS(model::Evidence, rank, reason, place)
RBT_FIELDS(model::FailureTest, kind, value)
RBT_FIELDS(model::Field, name, shape, role, index, lengthName)
RBT_FIELDS(model::MemoryRegion, address, bytes)
RBT_FIELDS(model::Value, word, items)
// The rest of what the code does with a pointer matters only while the plan is made.
RBT_FIELDS(model::PointerUse, freed, comparedWithNull)
RBT_FIELDS(spec::Lvalue, parameter, global, steps, type)

RBT_FIELDS(MemberRecipe, name, member, recipe, isConst, lengthMember, endMember,
           elementLengthsMember, roomMember, evidence)
RBT_FIELDS(Agreement, kind, member, other, type, value, last, count, evidence)
RBT_FIELDS(Producer, call, making, failure, isLent, evidence, record)
RBT_FIELDS(Destroyer, function, evidence)
RBT_FIELDS(hold::Mask, hasPositions)
RBT_FIELDS(hold::Opaque, storage, bytes)
RBT_FIELDS(hold::Instance, globals, addresses)
RBT_FIELDS(hold::Array, element)
RBT_FIELDS(hold::Container, element)
RBT_FIELDS(hold::Map, key, mapped)
RBT_FIELDS(hold::Tuple, parts)
RBT_FIELDS(hold::Variant, alternatives)
RBT_FIELDS(hold::Atomic, value)
RBT_FIELDS(hold::Referring, object)
RBT_FIELDS(hold::Buffer, element, storage, zeroesAfter, elementLength, notesLength, viewedAs)
RBT_FIELDS(hold::Pointer, pointee, storage, viewedAs)
RBT_FIELDS(hold::Optional, present)
RBT_FIELDS(hold::Either, parts)
RBT_FIELDS(hold::Struct, members, agreements)
RBT_FIELDS(hold::Braced, given, rest)
RBT_FIELDS(hold::Union, members)
RBT_FIELDS(hold::Outlined, whole)
RBT_FIELDS(hold::File, access)
RBT_FIELDS(hold::Callback, name, script)
RBT_FIELDS(hold::Mock, name, methods)
RBT_FIELDS(hold::Constructed, producers, factory, range)
RBT_FIELDS(hold::Derived, classes, sources)
RBT_FIELDS(hold::Used, made, history)
RBT_FIELDS(hold::SharedFromThis, object)
RBT_FIELDS(hold::Handle, producers, storage, history, destroyer)
RBT_FIELDS(hold::LaidOut, layout, recurses)
RBT_FIELDS(hold::Unconstructed, members, constructed)
RBT_FIELDS(Recipe, type, shape, how)
RBT_FIELDS(Observer, kind, type, shape, parts, name, isGiven)

RBT_FIELDS(Path, kind, name, index, type, isConst, bitWidth, use, parent)
RBT_FIELDS(AbstractValue, name, type, place)
RBT_FIELDS(Reader, kind, item, holder, parts, shape, record)
RBT_FIELDS(RecordLayout, item, holder, reader, builder, value, placements, isRecursive)
RBT_FIELDS(Structure, kind, item, element, paths, count, head, tail, capacity, isCapacityGiven,
           hasSpare, isOutput, storage, onward, right, back, isOrdered, inserter, walker)
RBT_FIELDS(Join::Piece, fixed, kind)
RBT_FIELDS(Join, pieces, place, target, recipe, reader)
RBT_FIELDS(UserCode::Supplied, variable, holder)
RBT_FIELDS(UserCode, block, function, name, roots, supplied, giving, macros)
RBT_FIELDS(ReferenceTable, name, container, structure, member, value, addressed, isShared)
RBT_FIELDS(placed::Directly, reader)
RBT_FIELDS(placed::InStructure, structure, element, reader, exactBuffer)
RBT_FIELDS(placed::Constant, recipe, value)
RBT_FIELDS(placed::ByFields, members, built)
RBT_FIELDS(placed::Reference, table, container)
RBT_FIELDS(placed::WithTables, inner, tables)
RBT_FIELDS(placed::InText, own, joins, pieces)
RBT_FIELDS(placed::InFile, name, line)
RBT_FIELDS(placed::ByUserCode, observe, built, setups, holder)
RBT_FIELDS(placed::Ghost, slot, variable)
RBT_FIELDS(Placement, item, fields, paths, prerequisites, plainRecipe, needsNotedLength, how)
RBT_FIELDS(BoundVariable, variable, placement, lengthOf, fields, definition, room, home, hasInitial,
           hasFinal, mayChange)
RBT_FIELDS(Checks::Operand, name, type, isByAddress, parameter)
RBT_FIELDS(Checks, name, variables, invariants, watched, initialised, operands, result)
RBT_FIELDS(Binding::Outcome, scenario, variable, value, when, unless)
RBT_FIELDS(Binding, variables, constants, blocks, invariants, roomSizes, own, nested, outcomes)
RBT_FIELDS(Frame, globals, ownersOfStaticLocals, unwatched)
RBT_FIELDS(Contract, process, function, hasMonitor, binding, frame)
RBT_FIELDS(Block, pointer, count, limit, within, kind, name, elementBytes, isNullable, storage)
RBT_FIELDS(MemoryInputs::Object, root, recipe)
RBT_FIELDS(MemoryInputs::Overlap, first, second)
RBT_FIELDS(MemoryInputs, blocks, objects, overlaps)

RBT_FIELDS(Argument::Promise, length, factors, cell, sources, least, growth)
RBT_FIELDS(Argument::Route, via, call)
RBT_FIELDS(Argument, kind, parameter, recipe, isNullable, lengths, end, elementLengths, capacity,
           stride, promise, routes, evidence)
RBT_FIELDS(VariableArguments::Choice, recipe, kind)
RBT_FIELDS(VariableArguments, choices, shape, endsWithNull)
RBT_FIELDS(Output, kind, index, observer, subject)
RBT_FIELDS(SharedObject, name, type, source, origin, isReleased, recipe, isInput)
RBT_FIELDS(ObjectArgument, object, passing, type, parameter, isReleased)
RBT_FIELDS(Call::Breach, parameter, file)
RBT_FIELDS(FailingAllocation, tester, excusesNullAccess, excusesAssertion, excusesLostBlock)
RBT_FIELDS(Call, function, purpose, contract, handle, arguments, variableArguments, failure, shape,
           outputs, number, breaches, memory, failingAllocation, interrupts, mustNotTear, destroyer,
           objects, made, wanted)
RBT_FIELDS(GivenArgument, parameter, expression, shape, constant)
RBT_FIELDS(step::LoadStub, function)
RBT_FIELDS(step::SetId, id)
RBT_FIELDS(step::MapMemory, region)
RBT_FIELDS(step::SetStandardInput, cin)
RBT_FIELDS(step::SetGlobal, global, recipe, mayKeep)
RBT_FIELDS(step::Blame, function)
RBT_FIELDS(step::MakeObject, recipe, isInput, isDeleted)
RBT_FIELDS(step::Invoke, call, written, name, given, steps)
RBT_FIELDS(step::Repeat, calls)
RBT_FIELDS(step::BuildState, isInput)
RBT_FIELDS(step::SetUp, call)
RBT_FIELDS(step::TearDownLater, call, name)
RBT_FIELDS(step::Assume, law, parameters, invariants)
RBT_FIELDS(step::Compare, law, left, right, compared, tearDown)
RBT_FIELDS(Step, what)
RBT_FIELDS(Repetition, purpose, shape, choices, object, shown, keepsStates)
RBT_FIELDS(HeldState, call, bound, objects, startsWithTheTest)
RBT_FIELDS(TestProgram, source, start, steps, restored, objects, areObjectsSpread, state,
           ownContracts, nestedContracts, varyingCall, usesTimeOfBuild, hasContracts)

RBT_FIELDS(Script::Slot, name, recipe, parameter, lengthParameter, isHeldByPointer, countParameter,
           fixedLength, evidence)
RBT_FIELDS(Script, function, signature, name, shownName, shape, slots, countsBytes, allocatedSizes,
           repeatsLast)
RBT_FIELDS(Stub, kind, function, symbol, script, least, greatest)
RBT_FIELDS(EnumeratorValues, type, values)
RBT_FIELDS(Plan, programs, stubs, missingGlobals, wrappedSymbols, contracts, isSpecified,
           givenAsText, releasesWithFree, claims, enumerations)

#undef RBT_FIELDS
#undef RBT_FIELD

} // namespace rbt::plan
