// The user's program as far as a harness or a contract needs it: files, types and declarations.
// Nothing here refers to Clang.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace rbt::model {

using TypeId = std::uint32_t;
using FunctionId = std::uint32_t;
using GlobalId = std::uint32_t;
using SourceId = std::uint32_t;

enum class Language { C, Cxx };

struct SourceFile {
  /// Absolute.
  std::string path;
  std::string directory;
  Language language = Language::C;
  /// The user's flags that Clang takes, with absolute paths; no input, output or dependency file.
  std::vector<std::string> flags;
  /// False for a file that is only linked.
  bool instrumented = true;
  bool definesMain = false;
  /// As the database names it; empty when there is none.
  std::string compiler;
  /// The user's flags that can bear on meaning, and that rbt does not build with.
  std::vector<std::string> leftOutFlags;
  /// The flags that bear on meaning, as the compiler itself takes them.
  std::vector<std::string> ownFlags;
  /// It is built for another kind of processor, and for one with no operating system.
  bool isForeign = false;
  bool isBareMetal = false;
  /// Exported tests need its text as `rbt detach` gives it.
  bool isDetached = false;
};

enum class TypeKind {
  Void,
  Bool,
  /// Plain char and the wide character types. signed and unsigned char are integers.
  Character,
  Integer,
  Real,
  Enum,
  Pointer,
  LvalueReference,
  RvalueReference,
  Array,
  /// A struct, class or union of the user's or of the C library.
  Record,
  /// A class of namespace std; `name` says which ("vector", "basic_string").
  Standard,
  Function,
  /// Anything else.
  Other,
};

/// What the program does with a pointer: with a parameter, in the function's body and in those
/// that it is handed to; with a member or a global, anywhere.
struct PointerUse {
  bool read = false;
  bool written = false;
  /// Subscripted or stepped, so it points to more than one element.
  bool indexed = false;
  bool comparedWithNull = false;
  /// It points to a pointer, and that one is tested for null.
  bool pointeeComparedWithNull = false;
  /// Handed to free, realloc or delete, now or from where it is stored.
  bool freed = false;
  /// The same, or closed, before the function returns.
  bool released = false;
  /// Read up to a NUL: handed to strlen or its kin, or its characters are tested against 0.
  bool asString = false;
  /// And nothing but the NUL stops some such read: it is a loop's, or a function's with no limit.
  bool needsNul = false;
  /// It may point into something larger: it is stepped back, or cast to a struct that holds it.
  bool backwards = false;
  /// Stored or returned, so more may be done with it than is known here.
  bool escapes = false;
  /// Stored in a member or a global, where it outlasts the call.
  bool kept = false;
  /// It gets new memory: a result that is allocated, or a member that is assigned such a one.
  bool fresh = false;
  /// It points to a pointer, which is given new memory.
  bool pointeeFresh = false;
  /// A result that may point into an argument, a member or a global.
  bool borrowed = false;
  /// The variable itself is moved on, by ++ or +=.
  bool stepped = false;
  /// A subscript holds a product with a number, as in a[3 * i], or of variables, as in a[i * n].
  bool strided = false;
  bool multiplied = false;
  /// A file of that name is opened. Also said of a std::string.
  bool asPath = false;
  /// Handed to printf or its kin as the format, or searched for a %.
  bool asFormat = false;
  /// The elements that constant subscripts reach, or that its declaration `a[3]` promises.
  std::uint64_t leastLength = 0;
  /// The integer parameters (for a member, the sibling members) that limit or make its subscripts.
  std::vector<std::string> bounds;
  /// Those of `bounds` that count its elements, as n does in `i < n` and in memcpy(a, b, n); those
  /// that are subscripts themselves; and those that multiply one.
  std::vector<std::string> lengths;
  std::vector<std::string> indices;
  std::vector<std::string> sides;
  /// The sibling members that get the size with which it is allocated.
  std::vector<std::string> capacities;
  /// The sibling arrays whose elements are the lengths behind its own elements.
  std::vector<std::string> elementLengths;
  /// The pointer parameters (or sibling members) that it is ordered against or subtracted from:
  /// they point into the same array.
  std::vector<std::string> sameArrayAs;
  /// Those of `sameArrayAs` that lie after it.
  std::vector<std::string> ends;
  /// For a pointer to void, the pointer type that the function itself converts it to.
  std::optional<TypeId> castTo;

  bool operator==(const PointerUse &) const = default;
};

/// What the program does with an integer, or with the one that a parameter points to.
struct NumberUse {
  /// Compared with anything; a parameter, in the function's own body.
  bool tested = false;
  /// The same, by `< 0` or `>= 0`.
  bool testedNegative = false;
  /// Changed by ++, --, += or -=.
  bool stepped = false;
  /// Assigned a remainder, as the position in a ring is.
  bool wraps = false;
  /// It makes or limits the subscripts of some array.
  bool measures = false;
  /// Handed to the system as a file descriptor.
  bool asDescriptor = false;
  /// It limits a loop that takes variable arguments.
  bool countsArguments = false;
  /// Its enum allows values that are no enumerator, and only they take the default of a switch.
  bool hasSpareDefault = false;
  /// The sibling integers that it is compared with as the lesser.
  std::vector<std::string> keptBelow;

  bool operator==(const NumberUse &) const = default;
};

/// What a function, with those that it calls, does to the struct that a parameter points to. The
/// lists have the names of its members.
struct ObjectUse {
  /// It is assigned or cleared as a whole.
  bool overwritten = false;
  /// It is read as a whole, or handed to unseen code, before that.
  bool needsAll = false;
  /// Read before they are set.
  std::vector<std::string> needed;
  std::vector<std::string> set;
  /// What they pointed to on entry is released, and they are given new memory.
  std::vector<std::string> released;
  std::vector<std::string> allocated;

  bool operator==(const ObjectUse &) const = default;
};

/// The `member` of a union is used where its struct's member `tag` has the value.
struct Variant {
  std::string tag;
  std::int64_t value = 0;
  std::string member;

  auto operator<=>(const Variant &) const = default;
};

/// What the program does with a member that points to a node of a list or tree.
struct LinkUse {
  /// It leads from node to node, as in `at = at->next`, or starts such a walk.
  bool followed = false;
  /// A node is linked behind it and then takes its place, as with a list's tail.
  bool appendedTo = false;
  /// The links that are set the other way round with it: `a->next = b; b->previous = a`.
  std::vector<std::string> mirrors;

  bool operator==(const LinkUse &) const = default;
};

/// What a function returns, and what its callers do with that.
struct ResultUse {
  PointerUse pointer;
  /// The constant that is returned when no branch leaves the function early.
  std::optional<std::int64_t> usual;
  /// The constant that is returned because a pointer is null.
  std::optional<std::int64_t> afterNull;
  /// The member that the whole body gives: itself, its size or a comparison of it.
  std::string member;
  /// A call is a condition, or is compared with 0 for equality.
  bool tested = false;
  /// The value of a call is stored, returned or computed with.
  bool kept = false;

  bool operator==(const ResultUse &) const = default;
};

/// How a function treats a pointer that one of its calls gives.
struct NullCheck {
  enum class Kind {
    Tested,
    /// With no test before it, the pointer is followed, or handed to a library.
    Followed,
    /// With no test before it, the pointer is asserted, stored or handed to the program's own code.
    Trusted,
    /// It is only returned, for the caller to test.
    Returned,
  };
  Kind kind = Kind::Tested;
  /// None for a call through a function pointer.
  std::optional<FunctionId> callee;

  auto operator<=>(const NullCheck &) const = default;
};

enum class Ownership {
  Unstated,
  /// The function neither keeps nor releases an argument. A result stays another's.
  Borrowed,
  /// The function may store the argument, which stays its caller's.
  Kept,
  /// The function releases the argument, or makes it a part of something else.
  Taken,
  /// The result is new memory, which its caller owns.
  Fresh,
};

/// What an attribute or a contract says of a pointer. It overrules what the code suggests.
struct Stated {
  enum class Use { Unstated, Read, Written, Both };
  Ownership ownership = Ownership::Unstated;
  bool isNonNull = false;
  Use use = Use::Unstated;
  /// The position of the parameter that counts its elements.
  std::optional<std::uint32_t> length;

  bool operator==(const Stated &) const = default;
};

enum class Access { Public, Protected, Private };

struct Member {
  /// Empty for an anonymous struct or union.
  std::string name;
  TypeId type = 0;
  std::uint64_t bitOffset = 0;
  /// 0 unless it is a bit-field.
  std::uint32_t bitWidth = 0;
  Access access = Access::Public;
  /// Also for an array.
  PointerUse use;
  NumberUse number;
  LinkUse link;
  /// For a union.
  std::vector<Variant> variants;
  /// The member that its counted_by attribute names.
  std::string countedBy;
};

struct Enumerator {
  std::string name;
  /// As code at file scope writes it: "shop::Size::Small".
  std::string spelling;
  std::int64_t value = 0;
};

/// A type as one file sees it. A const type and the plain one are two entries.
struct Type {
  TypeKind kind = TypeKind::Void;
  /// Valid at the end of a file that uses the type, in the user's words where possible. Empty
  /// when code cannot name it. `declare` puts a name into it.
  std::string spelling;
  /// Where the declared name goes in `spelling`: after the * of "int (*)[3]".
  std::uint32_t nameOffset = 0;
  /// A record's or enum's qualified name, or the typedef's where it has none.
  std::string name;
  /// The typedef that it was written as ("size_t", "FILE"), if any.
  std::string alias;
  bool isConst = false;
  bool isVolatile = false;
  /// This type without const and volatile.
  TypeId unqualified = 0;
  std::uint64_t bytes = 0;
  bool isSigned = false;

  /// What a pointer or reference refers to, an array's element or a function's result.
  TypeId target = 0;
  /// Of an array, std::array, std::bitset or fixed std::span, when it is a constant.
  std::optional<std::uint64_t> length;
  /// A function's parameters, or a standard class's type arguments.
  std::vector<TypeId> arguments;
  bool isVariadic = false;
  std::vector<Enumerator> enumerators;

  /// Whether the file that it belongs to defines the record.
  bool isComplete = true;
  bool isUnion = false;
  bool isAggregate = true;
  bool isAbstract = false;
  bool isTriviallyCopyable = true;
  bool isDefaultConstructible = true;
  bool isCopyable = true;
  bool isPolymorphic = false;
  /// False for a class or enum that is a private or protected member of a class.
  bool isPublic = true;
  bool inSystemHeader = false;
  /// Its users get one only from a library's functions. It is found out only for a specification.
  bool isMadeByLibrary = false;
  std::vector<Member> members;
  std::vector<TypeId> bases;
  /// Constructors too.
  std::vector<FunctionId> methods;
};

/// "int (*name)[3]"
std::string declare(const Type &type, const std::string &name);

/// "open<int>" for "bank::Atm<a::b>::open<int>".
std::string unqualifiedName(std::string_view name);

struct Parameter {
  /// Never empty: an unnamed one is "arg1", "arg2"...
  std::string name;
  TypeId type = 0;
  PointerUse use;
  bool isRestrict = false;
  bool hasDefault = false;
  NumberUse number;
  ObjectUse object;
  Stated stated;
  /// The function returns at once unless this member of the object has a certain value.
  std::string kindMember;
  bool isKindZero = false;
};

enum class FunctionKind { Free, Method, StaticMethod, Constructor, Destructor };

enum class Definition {
  /// In an instrumented file.
  Instrumented,
  /// In a file that is only linked, or in a library.
  Linked,
  /// Nowhere: it needs a stub.
  Missing,
};

enum class Visibility { Unstated, Exported, Hidden };

struct Function {
  /// Qualified, without parameters: "Atm::withdraw".
  std::string name;
  /// How code at the end of its file names it, with any template arguments.
  std::string spelling;
  /// The linker's name for it.
  std::string symbol;
  /// Body::key of its text; empty when it has no probes.
  std::string bodyKey;
  FunctionKind kind = FunctionKind::Free;
  Definition definition = Definition::Missing;
  /// The file whose harness can call it: one that defines it, else one that declares it.
  SourceId source = 0;
  Place place;
  TypeId result = 0;
  std::vector<Parameter> parameters;
  /// The class of a method or constructor.
  std::optional<TypeId> owner;
  bool isPublic = true;
  bool isExternal = true;
  bool isExternC = false;
  bool isInline = false;
  bool isInstantiation = false;
  bool isVariadic = false;
  bool isConst = false;
  bool isVirtual = false;
  bool isPure = false;
  /// Written `= default`.
  bool isDefaulted = false;
  bool isRvalueQualified = false;
  bool isNoexcept = false;
  bool isNoreturn = false;
  bool isConstexpr = false;
  bool inSystemHeader = false;
  bool hasMutableStaticLocals = false;
  /// What it calls or takes the address of, with overriders and what the tables it reads hold.
  std::vector<FunctionId> callees;
  /// The globals that it mentions.
  std::vector<GlobalId> globals;
  /// Those of `globals` that it may change: assigned, stepped, or their address is handed on.
  std::vector<GlobalId> writtenGlobals;
  /// Those of `globals` that it does more with than assign to.
  std::vector<GlobalId> readGlobals;
  /// Integer constants that it converts to pointers, such as the addresses of device registers.
  std::vector<std::uint64_t> fixedAddresses;
  /// For each of those, the size of what it is taken to point to.
  std::vector<std::uint64_t> fixedSizes;
  /// It may read or write a register.
  bool usesRegisters = false;
  /// The mnemonics of each of its statements of another machine's assembly.
  std::vector<std::string> assembly;
  bool hasInterruptAttribute = false;
  /// Its file names it other than to call it.
  bool isHandedOn = false;
  /// Those of `globals` that it gives a pointer other than null, those that it sets to null, and
  /// those whose memory it releases.
  std::vector<GlobalId> suppliedGlobals;
  std::vector<GlobalId> clearedGlobals;
  std::vector<GlobalId> releasedGlobals;
  /// The names of the members, of any record, that it mentions, and of those that it may change.
  std::vector<std::string> members;
  std::vector<std::string> writtenMembers;
  ResultUse returns;
  Stated statedResult;
  /// It, or a global that it mentions, holds __DATE__, __TIME__ or __TIMESTAMP__.
  bool usesTimeOfBuild = false;
  std::vector<NullCheck> nullChecks;
  /// The types that its own body takes from a list of variable arguments.
  std::vector<TypeId> variableArguments;
  /// The user's headers that declare it.
  std::vector<std::string> headers;
  /// By an attribute, its own or its class's.
  Visibility visibility = Visibility::Unstated;
  /// The macro that a header puts before its declaration, or before the name of its class.
  std::string marker;
};

struct Global {
  /// Qualified.
  std::string name;
  std::string symbol;
  TypeId type = 0;
  Definition definition = Definition::Missing;
  SourceId source = 0;
  Place place;
  bool isExternal = true;
  bool inSystemHeader = false;
  bool isThreadLocal = false;
  PointerUse use;
  NumberUse number;
  /// Its initialiser has a pointer other than null.
  bool startsSupplied = false;
  /// For a constant struct, the functions that its members point to.
  std::vector<FunctionId> functions;
};

/// A `/*@ */` comment, or a run of `//@` lines, in the user's code.
struct Annotation {
  /// What follows the opening `@`, with comment marks and the `@` that start lines made blanks.
  std::string text;
  /// The same with the preprocessor's macros replaced. It has the same lines.
  std::string expanded;
  /// Of the first character of `text`.
  Place place;
  /// A file that has it. One in a header is listed once.
  SourceId source = 0;
  /// The function whose prototype or definition comes next, with no other code in between.
  /// Several annotations can precede one, and those may be global ones (a predicate).
  std::optional<FunctionId> function;
  /// As that very declaration names them; empty where it does not.
  std::vector<std::string> parameterNames;
  /// Inside a function's body, as a loop invariant or an assertion is; `function` is that one.
  bool inBody = false;

  /// The rest is for one in a body. What follows it, if a check can go there.
  enum class Before { Nothing, Statement, Loop };
  Before before = Before::Nothing;
  /// Tells that place from the others in the body, for instrument::Hooks.
  std::uint32_t anchor = 0;
  struct Local {
    std::string name;
    TypeId type = 0;
    /// The loop that follows declares it.
    bool isOfLoop = false;
  };
  /// The variables in scope, the innermost last. Parameters are not among them.
  std::vector<Local> locals;
};

/// An enumerator or a constant macro.
struct Constant {
  enum class Kind { Integer, Real, String };
  Kind kind = Kind::Integer;
  /// Decimal digits with any sign, a decimal real, or the string's bytes.
  std::string text;
};

struct SpecificationFile {
  std::string path;
  std::string text;
};

/// Memory at a fixed address, which the harness maps and fills from the input.
struct MemoryRegion {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

/// As the vendor's SVD file has it.
struct Register {
  std::uint64_t address = 0;
  /// "GPIOA.ODR"
  std::string name;
  std::uint64_t reset = 0;
};

enum class Sanitize { Replay, Search, Off };

/// The choices of rbt-instrument that the later commands must repeat.
struct HarnessSettings {
  std::vector<std::string> unitGlobs;
  /// Of units, and of files whose functions are no units.
  std::vector<std::string> excludedGlobs;
  /// Of the headers and the functions that are the public interface.
  std::vector<std::string> apiGlobs;
  /// Defined functions to replace with stubs.
  std::vector<std::string> stubs;
  /// Calls that delete files, start programs or open sockets, and may really be made.
  std::vector<std::string> allowedCalls;
  Sanitize sanitize = Sanitize::Replay;
  bool keepMain = false;
  std::vector<MemoryRegion> memory;
  /// --sequences N: the longest sequence of calls to generate; 0 for none.
  std::uint32_t sequences = 0;
  /// --tactics auto
  bool automaticTactics = false;
  /// --specified: a function with no contract is no unit.
  bool onlySpecified = false;
  /// For rbt init: the processes only list terms, whose values are each test's output.
  bool showsTerms = false;
  /// For rbt check --mutants: a test under a contract can also be asked what its call has left.
  bool showsOutcomes = false;
};

struct Program {
  std::vector<SourceFile> sources;
  std::vector<Type> types;
  std::vector<Function> functions;
  std::vector<Global> globals;
  /// Every enumerator of the user's, and the macros that a specification mentions.
  std::map<std::string, Constant> constants;
  /// The user's typedefs and aliases outside functions and templates, by qualified name.
  std::map<std::string, TypeId> typedefs;
  /// In the order of the text.
  std::vector<Annotation> annotations;
  /// For each of the user's files, the user's headers that it names in an #include.
  std::map<std::string, std::set<std::string>> inclusions;
  /// The file names, with no folder, that the database's other files include.
  std::set<std::string> includedByOthers;
  std::vector<SpecificationFile> specifications;
  std::vector<std::string> linkFlags;
  HarnessSettings settings;
  /// Sorted by address.
  std::vector<Register> registers;
  /// The sources for another processor that could not be built, each with the cause.
  std::map<std::string, std::string> leftOutFiles;
};

/// Among a source's flags, it says that its compiler defines every left shift of a signed value.
inline constexpr const char *definedShiftsFlag = "-fno-sanitize=shift-base";

/// A variable that only a linker script defines, for the sake of its address.
bool isLinkerSymbol(const Program &program, const Global &global);
bool is32Bit(const SourceFile &source);
bool is32Bit(const Program &program);
/// Whether the flag is about macros and headers, and so means nothing to preprocessed text.
bool isPreprocessorFlag(std::string_view flag);

/// Whether code at the end of the source can call the function by its own declaration.
bool isDeclaredIn(const Program &program, SourceId source, const Function &function);

Program loadProgram(const std::string &path);
void saveProgram(const std::string &path, const Program &program);

} // namespace rbt::model
