// Memory as a history of writes. A read walks back through it, passing the writes that cannot
// concern it, so that a formula needs bit-vectors alone.
#pragma once

#include "Formula.h"

#include <deque>
#include <map>

namespace rbt::solve::path {

enum class ObjectKind {
  /// What any other pointer refers to. It may be any object.
  Unknown,
  /// The caller's memory: a global or another parameter's object, but nothing made since.
  Parameter,
  Global,
  /// A global that is defined elsewhere, or may be. Two such names may be of one object.
  Declared,
  /// errno, and the library's tables.
  Library,
  /// A local variable whose address goes nowhere.
  Local,
  /// What `new` gives, or a local variable whose address is handed on.
  Shared,
  /// What malloc gives, which may be nothing.
  Allocated,
};

/// The memory that something may have changed in a way that is not followed.
struct Clobber {
  enum class Extent { Nothing, Library, AllButLocals, All };
  Extent extent = Extent::Nothing;
  /// These objects too.
  std::vector<Term> bases;
};

class Memory {
public:
  struct Change;
  /// Null is the memory at the function's entry.
  using State = const Change *;
  /// Gives the content of a constant object: (offset, bytes).
  using Contents = std::function<Term(const Term &, unsigned)>;

  explicit Memory(Formula &formula);
  ~Memory();

  /// The address of a new object. Only a parameter's or an allocation's can be null.
  Term addObject(ObjectKind kind, Contents constant = {});

  bool isObject(const Term &base) const { return objects.contains(base.id()); }

  Term read(State state, const Address &address, unsigned bytes);
  State write(State state, const Address &address, const Term &value);
  State fill(State state, const Address &address, const Term &byte, const Term &count);
  State copy(State state, const Address &to, const Address &from, const Term &count);
  State clobber(State state, Clobber clobber);
  State choose(const Term &condition, State ifTrue, State ifFalse);

private:
  struct Object {
    ObjectKind kind = ObjectKind::Unknown;
    Contents constant;
  };
  /// The ids of base and offset, with a state or a size.
  using Key = std::tuple<State, unsigned, unsigned, unsigned>;

  ObjectKind kindOf(const Term &base) const;
  bool mayAlias(const Term &left, const Term &right) const;
  bool isHit(const Clobber &clobber, const Term &base) const;
  bool passes(const Change &change, const Address &address, unsigned bytes) const;
  Term readAt(State state, const Address &address, unsigned bytes);
  Term readWritten(const Change &change, const Address &address, unsigned bytes);
  Term readByBytes(State state, const Address &address, unsigned bytes);

  Formula &formula;
  std::vector<std::unique_ptr<Change>> changes;
  std::unordered_map<unsigned, Object> objects;
  /// The address is kept so that its ids stay its own.
  std::map<Key, std::pair<Address, Term>> reads;
  std::map<std::pair<State, unsigned>, unsigned> regions;
  unsigned depth = 0;
};

} // namespace rbt::solve::path
