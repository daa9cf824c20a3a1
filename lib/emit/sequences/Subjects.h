// The objects that the calls of a sequence share: a method's object, a C handle, and any other
// parameter that holds state.
#pragma once

#include "../harness/Recipes.h"

namespace rbt::emit::sequences {

struct Subject {
  enum class Origin {
    /// Default-constructed or zeroed.
    Blank,
    /// By a constructor or the library's own function, before the first call.
    Made,
    /// With the specification's state that lies in it.
    Built,
    /// By one of the calls. Until then there is none.
    Called,
  };

  /// A record's name; for anything else the parameter's.
  std::string key;
  std::string name;
  model::TypeId type = 0;
  /// A file that knows the type.
  model::SourceId source = 0;
  Origin origin = Origin::Blank;
  bool isReleased = false;
  /// For a Made one. It builds an object of a class, and otherwise a pointer.
  RecipePtr recipe;
};

/// How a subject is given to one parameter, or is a method's object.
struct Share {
  enum class Passing { Object, Pointer, PointerToPointer };

  std::size_t subject = 0;
  Passing passing = Passing::Object;
  /// As the function's own file sees it.
  model::TypeId type = 0;
};

class Subjects {
public:
  explicit Subjects(Context &context) : context(context) {}

  std::vector<Subject> all;
  /// Whether code outside the test's own function needs them: in another file, or a `teardown`.
  bool areSpread = false;

  /// The index of the subject with that key, which is added if it is new.
  std::size_t add(Subject subject);

  /// What the Made ones need chosen.
  std::vector<model::Field> inputs() const;
  /// The constructors and other functions that making them calls.
  std::vector<model::FunctionId> makers() const;
  /// Starts each afresh, and takes one field of `record` for each input.
  void begin(Code &code, Datum &record) const;

  /// A variable that points to the subject, or is null. It is defined here if need be.
  std::string pointer(Code &code, const Share &share) const;
  /// The expression to pass.
  std::string argument(Code &code, const Share &share) const;
  bool mayBeAbsent(std::size_t subject) const {
    return all[subject].origin == Subject::Origin::Called || all[subject].isReleased;
  }
  /// An expression that is true when the subject exists.
  std::string exists(const Code &code, std::size_t subject) const;
  void assign(Code &code, std::size_t subject, const std::string &pointer) const;
  /// After a call that freed it, neither it nor another name for it exists.
  void release(Code &code, std::size_t subject) const;
  /// Makes what was built for a parameter the subject.
  void adopt(Code &code, const Share &share, const std::string &argument) const;

private:
  /// An exported test in one file has plain variables; other code goes through rbt_subjects.
  bool areLocal(const Code &code) const { return code.exporting() && !areSpread; }
  std::string create(Code &code, const Subject &subject, Datum &record) const;

  Context &context;
  /// Of the test that is being written.
  mutable std::vector<std::string> locals;
};

} // namespace rbt::emit::sequences
