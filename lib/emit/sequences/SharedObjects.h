// The variables of the objects that the calls of one test share.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

class SharedObjects {
public:
  explicit SharedObjects(const TestProgram &program)
      : all(program.objects), areSpread(program.areObjectsSpread) {}

  const std::vector<SharedObject> &all;

  /// Starts each afresh, and takes one field of `record` for each that is an input.
  void begin(Code &code, Datum &record);

  /// The call site with those of the call's objects that pass the test.
  CallSite siteOf(Code &code, const Call &call,
                  const std::function<bool(std::size_t object)> &isThere) const;

  /// A variable that points to the object, or is null. It is defined here if need be.
  std::string pointer(Code &code, const ObjectArgument &passed) const;
  /// The expression to pass.
  std::string argument(Code &code, const ObjectArgument &passed) const;
  /// An expression that is true when the object exists.
  std::string exists(const Code &code, std::size_t object) const;
  void assign(Code &code, std::size_t object, const std::string &pointer) const;
  /// After a call that freed it, neither it nor another name for it exists.
  void release(Code &code, std::size_t object) const;
  /// Makes what was built for a parameter the object.
  void adopt(Code &code, const ObjectArgument &passed, const std::string &argument) const;

private:
  /// An exported test in one file has plain variables; other code goes through rbt_shared_objects.
  bool areLocal(const Code &code) const { return code.exporting() && !areSpread; }
  std::string create(Code &code, const SharedObject &object, Datum &record) const;

  const bool areSpread;
  std::vector<std::string> locals;
};

/// Code::inSource, in the function's file, which gets the sequences' runtime.
void inSourceOf(Code &code, const Call &call, std::string_view hint,
                const std::function<void(Code &)> &body);
void includeRuntime(Code &code);

} // namespace rbt::emit
