#include "FlagKinds.h"

#include <llvm/Support/Regex.h>

namespace rbt::prepare {
namespace {

const llvm::Regex dialectFlag(
    "^(-std=.*|-m.*|-f(no-)?((un)?signed-char|short-enums|short-wchar|pack-struct.*|wrapv|"
    "strict-overflow|strict-aliasing|strict-flex-arrays.*|builtin.*|freestanding|hosted|"
    "(cxx-)?exceptions|rtti|common|ms-extensions|declspec|asm|gnu-keywords|gnu89-inline|trigraphs|"
    "digraphs|dollars-in-identifiers|operator-names|char8_t|permissive|sized-deallocation|"
    "aligned-(new|allocation).*|elide-constructors|rounding-math|lax-vector-conversions.*|"
    "access-control|check-new|strict-enums|trivial-auto-var-init=.*|"
    "(constexpr|template|bracket)-(depth|steps).*))$");

/// The target calls the runtime and this machine's libraries, in their usual convention.
const llvm::Regex conventionFlag("^-m(no-(sse2?|mmx|80387|x87|fp-ret-in-387)|(soft|hard)-float|"
                                 "general-regs-only|cmodel=.*|tune=.*|16|32|x32|64)$");

const llvm::Regex inexactRealsFlag(
    "^(-Ofast|-mfpmath=.*(387|both).*|-m(recip.*|daz-ftz|pc(32|64))|-f(fast-math|finite-math-only|"
    "unsafe-math-optimizations|associative-math|reciprocal-math|approx-func|no-signed-zeros|"
    "no-honor-(nans|infinities)|cx-limited-range|cx-fortran-rules|single-precision-constant|"
    "fp-model=fast|denormal-fp-math=p.*))$");

const llvm::Regex macroFlag(
    "^(-O.*|-undef|--target=.*|-(-)?specs=.*|-f(no-)?(pic|PIC|pie|PIE|inline|stack-protector.*|cf-"
    "protection.*|"
    "sanitize=.*|openmp(=.*)?|(asynchronous-)?unwind-tables|threadsafe-statics|coroutines|"
    "concepts|math-errno|trapping-math|signaling-nans|fp-contract=.*|fast-math|finite-math-only|"
    "unsafe-math-optimizations|associative-math|reciprocal-math|signed-zeros))$");

/// Each is the start of a name after -f or -fno-. All these choose how code is optimised, hardened,
/// laid out, described or complained of, and leave what a correct program computes as it is.
const llvm::Regex idleCodeFlag(
    "^-f(no-)?(addrsig|aggressive-loop|align-|allocation-dce|allow-store-data|analyzer|"
    "ansi-escape|auto-(inc|profile)|basic-block|bit-tests|branch-|build-session|caller-saves|"
    "callgraph-info|canonical-system|caret-diag|code-hoisting|color-diag|combine-stack|compare-|"
    "concepts-diag|conserve-stack|constexpr-(backtrace|cache|loop|ops)|coverage-|cprop-|crash-diag|"
    "crossjumping|cs-profile|cse-|data-sections|dce|debug-|declone-|defer-pop|delayed-|"
    "delete-(dead|null)|deps-|devirtualize|diagnostics-|direct-access|discard-value|dse|dump-|"
    "dwarf|early-inlining|elide-type|eliminate-|emit-|emulated-tls|error-limit|excess-precision|"
    "expensive-opt|fat-lto|file-(prefix|compilation|reproducible)|finite-loops|float-store|"
    "fold-simple|force-(emit|dwarf)|forward-propagate|function-(cse|sections)|gcse|gnu-unique|"
    "graphite|guess-branch|harden|hoist-|ident|if-conversion|implement-inlines|indirect-inlining|"
    "inline-|instrument-functions|integrated-|ipa-|ira-|isolate-|ivopts|jump-tables|keep-|"
    "large-source|lifetime-dse|limit-|live-|loop-|lra-|lto|macro-(prefix|backtrace)|max-|"
    "mem-report|merge-|message-length|module-(mapper|map-file|name|output)|modules-ts|modulo-|"
    "move-loop|omit-frame|openmp-simd|opt-info|optimiz|partial-inlining|patchable-|pch-|peel-|"
    "peephole|plt|"
    "predictive-|prefetch-|pretty-templates|printf-return|profile|random-seed|record-|ree$|"
    "rename-reg|reorder-|rerun-|sanitize-|save-optimization|sched|section-anchors|sel-|selective-|"
    "semantic-interposition|show-|shrink-wrap|signed-bitfields$|simd-cost|slp-|spell-checking|"
    "split-|ssa-|stack-|standalone-debug|stdarg-opt|store-merging|strength-reduce|"
    "strict-(volatile|vtable|flex-arrays$)|syntax-only|tabstop|template-backtrace|test-coverage|"
    "thread-jumps|"
    "time-|tls-model|toplevel-|tracer|track-macro|trapv|tree-|unique-|unit-at|unroll-|unswitch-|"
    "use-(cxa|init-array|ld|linker)|var-tracking|variable-expansion|vect|verbose-asm|"
    "version-loops|visibility|web$|whole-program|working-directory|zero-(call|initialized))");

const llvm::Regex idleMachineFlag(
    "^-m(no-)?(llvm.*|red-zone|omit-leaf-frame-pointer|accumulate-outgoing-args|"
    "(preferred|incoming)-stack-boundary=.*|stackrealign|stack-.*|indirect-branch.*|"
    "function-return=.*|harden-sls=.*|retpoline.*|fentry|record-mcount|nop-mcount|tls-.*|"
    "skip-rax-setup|fpmath=sse|(memcpy|memset|stringop)-strategy=.*|inline-.*|align-(data=.*|"
    "stringops|functions.*|jumps.*|loops.*)|avx256-split-.*|vzeroupper|prefer-.*|branch-.*|"
    "direct-extern-access|manual-endbr|outline-atomics|strict-align|fix-cortex-.*|relax.*|"
    "save-restore)$");

const llvm::Regex idleDriverFlag(
    "^(-[Wg].*|-[wvQHCPs]|-pg?|-pipe|--?pedantic.*|--?coverage|--param.*|--?save-temps.*|-B.*|"
    "--gcc-(toolchain|install-dir)=.*|-Q(unused-arguments|[ny])|-X(linker|assembler).*|"
    "-(no-)?(canonical-prefixes|pie|integrated-(as|cpp))|-static.*|-shared.*|-rdynamic|"
    "-no(stdlib.*|defaultlibs|startfiles)|--?(rtlib|unwindlib)=.*|--?stdlib=libstdc\\+\\+|"
    "-dump(base|dir).*|-aux-info.*|-emit-pch|--?serialize-diagnostics.*|"
    "-f(input|exec)-charset=[uU][tT][fF]-?8|-f(no-)?extended-identifiers|"
    "-fno-(modules|unsigned-bitfields|non-call-exceptions|single-precision-constant))$");

FlagKind kindOfFlag(llvm::StringRef flag) {
  if (macroFlag.match(flag) || conventionFlag.match(flag) || inexactRealsFlag.match(flag))
    return FlagKind::Macros;
  if ((idleCodeFlag.match(flag) && flag != "-fno-signed-bitfields") ||
      idleMachineFlag.match(flag) || idleDriverFlag.match(flag))
    return FlagKind::Idle;
  return dialectFlag.match(flag) ? FlagKind::Kept : FlagKind::Unknown;
}

std::optional<instrument::Construct> constructChangedBy(llvm::StringRef flag) {
  if (inexactRealsFlag.match(flag))
    return instrument::Construct::Reals;
  if (flag == "-fno-math-errno")
    return instrument::Construct::MathErrors;
  if (flag.starts_with("-fopenmp"))
    return instrument::Construct::OpenMp;
  return std::nullopt;
}

} // namespace

const FlagMeaning &FlagTable::meaningOf(llvm::StringRef flag) {
  const auto [entry, isNew] = known.try_emplace(flag);
  if (isNew)
    entry->second = {kindOfFlag(flag), constructChangedBy(flag)};
  return entry->second;
}

bool undoes(llvm::StringRef later, llvm::StringRef earlier) {
  if (later.starts_with("-O"))
    return earlier.starts_with("-O");
  if (later == "-fno-fast-math")
    return earlier != "-fsingle-precision-constant" && !earlier.starts_with("-m") &&
           inexactRealsFlag.match(earlier);
  const auto nameOf = [](llvm::StringRef flag) {
    llvm::StringRef name = flag.substr(2).split('=').first;
    name.consume_front("no-");
    return name;
  };
  return (later.starts_with("-f") || later.starts_with("-m")) &&
         later.take_front(2) == earlier.take_front(2) && nameOf(later) == nameOf(earlier);
}

} // namespace rbt::prepare
