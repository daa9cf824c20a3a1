#include "StandardLibrary.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>

namespace rbt::solve::path {
namespace {

// The lists add to the functions that LLVM knows. A name that ends in * is a prefix.

constexpr llvm::StringLiteral computing =
    "__errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __ctype_get_mb_cur_max "
    "isalnum isalpha isblank iscntrl isgraph islower isprint ispunct isspace isupper isxdigit "
    "tolower toupper div ldiv lldiv imaxabs imaxdiv strtol strtoll strtoul strtoull strtoimax "
    "strtoumax strtod strtof strtold strchrnul strcasestr memmem rawmemchr wcscmp wcsncmp wcschr "
    "wmemchr wmemcmp wmemcpy wmemmove wmemset __dynamic_cast _ZSt11_Hash_bytes* _ZSt18_Rb_tree_* "
    "_ZSt28_Rb_tree_* _ZSt29_Rb_tree_* _ZNSt8__detail15_List_node_base* "
    "_ZNKSt8__detail20_Prime_rehash_policy* _ZNSaIcE*";

/// Each also has a form that ends in f and one that ends in l.
constexpr llvm::StringLiteral mathematics =
    "erfc fdim fma hypot ilogb llrint llround lrint lround nan nextafter scalbn tgamma __finite "
    "__fpclassify __isinf __isnan __signbit";

/// They are self-contained unless the library has callbacks, such as a handler for failed `new`.
constexpr llvm::StringLiteral allocating =
    "_Znw* _Zna* _Zdl* _Zda* _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE*";
constexpr llvm::StringLiteral printing = "printf __printf_chk puts putchar";

constexpr llvm::StringLiteral stringQuery =
    "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";

constexpr llvm::StringLiteral closed =
    "abort exit _exit _Exit __assert_fail __stack_chk_fail bsearch rand srand random srandom time "
    "clock clock_gettime difftime mktime gmtime gmtime_r localtime localtime_r strftime strerror "
    "strsep close lseek isatty getline getdelim fmemopen open_memstream asprintf vasprintf "
    "__fprintf_chk __vfprintf_chk __isoc99_fscanf localeconv mbrtowc mbstowcs wcrtomb wcstombs "
    // Exceptions, and the guards of static variables.
    "__cxa_allocate_exception __cxa_free_exception __cxa_throw __cxa_rethrow __cxa_begin_catch "
    "__cxa_end_catch __cxa_get_exception_ptr __cxa_bad_cast __cxa_bad_typeid __cxa_guard_* "
    "__cxa_throw_bad_array_new_length _ZSt9terminatev _ZSt21__glibcxx_assert_fail* "
    "_ZNSt9exception* "
    "_ZNSt11logic_error* _ZNSt11range_error* _ZNSt12domain_error* _ZNSt12length_error* "
    "_ZNSt12out_of_range* _ZNSt13runtime_error* _ZNSt14overflow_error* _ZNSt15underflow_error* "
    "_ZNSt16invalid_argument* _ZNKSt11logic_error* _ZNKSt13runtime_error* "
    "_ZNKSt9exception* __cxa_call_unexpected "
    // Streams.
    "_ZNSo* _ZNSi* _ZNSd* _ZSt16__ostream_insert* _ZSt4endl* _ZSt5flush* _ZStls* _ZStrs* "
    "_ZSt7getline* _ZNSt8ios_base* _ZNSt9basic_ios* _ZNSt6locale* _ZNKSt5ctypeIcE* "
    "_ZNSt15basic_streambuf* _ZNSt7__cxx1115basic_stringbuf* _ZNKSt7__cxx1115basic_stringbuf* "
    "_ZNSt7__cxx1118basic_stringstream* _ZNSt7__cxx1119basic_istringstream* "
    "_ZNSt7__cxx1119basic_ostringstream* _ZSt8to_chars* _ZSt10from_chars*";

/// LLVM knows these, but they go on in another process.
constexpr llvm::StringLiteral forking = "fork vfork system popen exec*";
/// Their last argument is a function, which they do not keep.
constexpr llvm::StringLiteral handedCode = "qsort bsearch __cxa_throw";
constexpr llvm::StringLiteral allocators =
    "malloc calloc realloc free aligned_alloc _Znw* _Zna* _Zdl* _Zda*";
constexpr llvm::StringLiteral bufferSetters = "setbuf setbuffer setvbuf";
constexpr llvm::StringLiteral roundingSetters =
    "fesetround fesetenv fesetmode feupdateenv _mm_setcsr __builtin_ia32_ldmxcsr";

bool isListed(llvm::StringRef name, llvm::StringRef list) {
  return llvm::any_of(llvm::split(list, ' '), [&](llvm::StringRef entry) {
    return entry.consume_back("*") ? name.starts_with(entry) : name == entry;
  });
}

bool isMathematics(llvm::StringRef name) {
  return isListed(name, mathematics) ||
         ((name.consume_back("f") || name.consume_back("l")) && isListed(name, mathematics));
}

/// std::__throw_length_error and its kin.
bool isThrower(llvm::StringRef name) {
  return name.consume_front("_ZSt") && name.ltrim("0123456789").starts_with("__throw_");
}

bool mayHoldCode(const model::Program &program, model::TypeId whole) {
  llvm::SetVector<model::TypeId> parts;
  parts.insert(whole);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    using enum model::TypeKind;
    const model::Type &type = program.types[program.types[parts[i]].unqualified];
    if (type.kind == Function)
      return true;
    if (type.kind >= Pointer && type.kind <= Array)
      parts.insert(type.target);
    for (const model::Member &member : type.members)
      parts.insert(member.type);
  }
  return false;
}

bool derivesFromLibrary(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return type.inSystemHeader || type.kind != model::TypeKind::Record ||
         llvm::any_of(type.bases,
                      [&](model::TypeId base) { return derivesFromLibrary(program, base); });
}

/// Whether code that rbt has not read can come by a function of the program's through this one.
bool passesCodeOn(const model::Program &program, const model::Function &function) {
  if (function.isVirtual && !function.inSystemHeader)
    return function.kind != model::FunctionKind::Destructor && !function.name.ends_with("::what") &&
           derivesFromLibrary(program, *function.owner);
  return function.definition != model::Definition::Instrumented && !function.isInline &&
         !function.isInstantiation && !isListed(function.symbol, handedCode) &&
         llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
           return mayHoldCode(program, parameter.type);
         });
}

} // namespace

StandardLibrary::StandardLibrary(const model::Program &program, const llvm::Triple &target)
    : names(target) {
  for (const model::Function &function : program.functions) {
    hasCallbacks = hasCallbacks || passesCodeOn(program, function);
    replacesAllocator |= function.definition == model::Definition::Instrumented &&
                         function.isExternal && isListed(function.symbol, allocators);
    lendsBuffers |= isListed(function.symbol, bufferSetters);
    setsRounding |= isListed(function.name, roundingSetters);
  }
}

StandardLibrary::Conduct StandardLibrary::recognise(llvm::Function &function) const {
  const llvm::StringRef name = function.getName();
  const llvm::TargetLibraryInfo library(names);
  llvm::LibFunc kind{};
  const bool isKnown = library.getLibFunc(function, kind) && !isListed(name, forking);
  if (isKnown)
    llvm::inferNonMandatoryLibFuncAttrs(function, library);
  // Of std::string's const members only `copy` gives a number and also writes.
  const bool isQuery = name.starts_with(stringQuery) && function.getReturnType()->isIntegerTy() &&
                       !name.contains("4copy");
  if (isQuery)
    function.setOnlyReadsMemory();
  // A function that only writes is one of <math.h>, which sets errno.
  if (isQuery || isListed(name, computing) || isMathematics(name) ||
      (isKnown && !isListed(name, handedCode) &&
       (function.onlyReadsMemory() || function.onlyWritesMemory() ||
        function.onlyAccessesArgMemory())))
    return Conduct::SelfContained;

  const bool isAllocating = isListed(name, allocating) || name.starts_with(stringQuery);
  if (replacesAllocator || !(isKnown || isAllocating || isListed(name, printing) ||
                             isListed(name, closed) || isThrower(name)))
    return Conduct::Unknown;
  if (isKnown && !isAllocating && function.onlyAccessesInaccessibleMemOrArgMem())
    return Conduct::SelfContained;
  if (hasCallbacks)
    return Conduct::CallsBack;
  return isAllocating || (isListed(name, printing) && !lendsBuffers) ? Conduct::SelfContained
                                                                     : Conduct::Closed;
}

const llvm::Value *codeHandedTo(const llvm::CallBase &call) {
  return !call.arg_empty() && isListed(call.getCalledOperand()->getName(), handedCode)
             ? call.getArgOperand(call.arg_size() - 1)
             : nullptr;
}

} // namespace rbt::solve::path
