#include "declarations/Doubts.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringMap.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

/// A declaration, as a run of tokens.
struct Piece {
  std::size_t first = 0;
  std::size_t last = 0;
  /// What other code calls it and its enumerators.
  std::vector<llvm::StringRef> names;
  /// Of a function or variable.
  std::string symbol;
  bool isFunction = false;
  /// False for a function that only a call at run time can depend on.
  bool spreadsByName = true;
};

class DoubtFinder {
public:
  DoubtFinder(const ParsedFile &file, const Declarations &declarations,
              const std::vector<const clang::FunctionDecl *> &definitions)
      : file(file), declarations(declarations), tokens(file.expansion.tokens),
        inFunction(tokens.size()) {
    addDeclarations(*file.context().getTranslationUnitDecl());
    for (const clang::FunctionDecl *definition : definitions)
      addFunction(*definition);
    for (const auto &[index, piece] : llvm::enumerate(pieces))
      for (std::size_t token = piece.first; token <= piece.last; ++token)
        if (owns(piece, token))
          addUser(tokens[token].spelling, index);
  }

  void doubtAll(const model::Place &place, const std::string &cause) {
    for (const Piece &piece : pieces)
      if (!piece.symbol.empty())
        doubts.push_back({piece.symbol, place, cause});
  }

  void follow(const Deviation &deviation) {
    std::map<std::size_t, std::size_t> causes;
    std::vector<std::size_t> reached;
    for (const auto &[index, piece] : llvm::enumerate(pieces))
      if (const std::optional<std::size_t> token = firstIn(piece, deviation.differences)) {
        causes[index] = *token;
        reached.push_back(index);
      }
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const Piece &piece = pieces[reached[next]];
      const std::size_t cause = causes[reached[next]];
      if (!piece.symbol.empty())
        doubts.push_back(
            {piece.symbol, placeOf(cause), deviation.cause, deviation.isBetweenBuilds});
      if (piece.spreadsByName || deviation.isBetweenBuilds)
        for (const llvm::StringRef name : piece.names)
          for (const std::size_t user : users[name])
            if (causes.try_emplace(user, cause).second)
              reached.push_back(user);
    }
  }

  std::vector<Doubt> doubts;

private:
  Piece pieceOf(const clang::NamedDecl &declaration) const {
    const auto tokenAt = [&](clang::SourceLocation location) {
      return file.expansion.tokenAt(file.offsetOf(location));
    };
    Piece piece{tokenAt(declaration.getBeginLoc()), tokenAt(declaration.getEndLoc())};
    if (declaration.getIdentifier())
      piece.names.push_back(declaration.getName());
    return piece;
  }

  void addUser(llvm::StringRef name, std::size_t piece) {
    if (std::vector<std::size_t> &known = users[name]; known.empty() || known.back() != piece)
      known.push_back(piece);
  }

  void addFunction(const clang::FunctionDecl &function) {
    const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
    Piece piece = pieceOf(pattern ? *pattern : function);
    piece.symbol = declarations.symbolOf(function);
    piece.isFunction = true;
    piece.spreadsByName =
        function.isConstexpr() || function.getDeclaredReturnType()->getContainedAutoType();
    // A method names its class's members, and seldom the class.
    if (const auto *owner = dyn_cast<clang::RecordDecl>(function.getParent());
        owner && owner->getIdentifier())
      addUser(owner->getName(), pieces.size());
    pieces.push_back(std::move(piece));
  }

  void addDeclarations(const clang::DeclContext &scope) {
    for (const clang::Decl *declaration : scope.decls())
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
        addDeclarations(*llvm::cast<clang::DeclContext>(declaration));
      else if (const auto *named = dyn_cast<clang::NamedDecl>(declaration);
               named && !named->isImplicit() && file.isUserCode(named->getLocation()) &&
               file.offsetOf(named->getLocation()) < file.expansion.text.size())
        addDeclaration(*named);
  }

  void addDeclaration(const clang::NamedDecl &declaration) {
    Piece piece = pieceOf(declaration);
    if (const clang::FunctionDecl *function = declaration.getAsFunction()) {
      if (!function->doesThisDeclarationHaveABody())
        return;
      for (std::size_t token = piece.first; token <= piece.last; ++token)
        inFunction[token] = true;
      // Any other comes with the file's definitions.
      piece.isFunction = true;
      if (function->isConsteval())
        pieces.push_back(std::move(piece));
      return;
    }
    if (const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
        variable && !variable->isTemplated() && variable->getIdentifier() &&
        variable->isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly)
      piece.symbol = declarations.symbolOf(*variable);
    if (const auto *enumeration = dyn_cast<clang::EnumDecl>(&declaration))
      for (const clang::EnumConstantDecl *enumerator : enumeration->enumerators())
        piece.names.push_back(enumerator->getName());
    // An attribute such as `packed` follows the closing brace.
    while (llvm::isa<clang::TagDecl>(declaration) && piece.last + 1 < tokens.size() &&
           tokens[piece.last].spelling != ";")
      ++piece.last;
    // Code that names a member has named its class on the way.
    if (!llvm::isa<clang::FieldDecl>(declaration))
      pieces.push_back(std::move(piece));
    const auto *generic = dyn_cast<clang::ClassTemplateDecl>(&declaration);
    if (const auto *record =
            generic ? generic->getTemplatedDecl() : dyn_cast<clang::RecordDecl>(&declaration))
      addDeclarations(*record);
  }

  /// The bodies of a class's methods are not a part of it.
  bool owns(const Piece &piece, std::size_t token) const {
    return piece.isFunction || !inFunction[token];
  }

  std::optional<std::size_t> firstIn(const Piece &piece, const Differences &differences) const {
    for (std::size_t token = piece.first; token <= piece.last; ++token)
      if (owns(piece, token) && (differences.changed.contains(token) ||
                                 (token < piece.last && differences.extended.contains(token))))
        return token;
    return std::nullopt;
  }

  model::Place placeOf(std::size_t index) const {
    const TokenOrigin &token = tokens[index];
    return token.file == model::noId
               ? model::Place()
               : file.expansion.files[token.file].placeAt(token.written.begin);
  }

  const ParsedFile &file;
  const Declarations &declarations;
  const std::vector<TokenOrigin> &tokens;
  std::vector<bool> inFunction;
  std::vector<Piece> pieces;
  /// The pieces that have each word.
  llvm::StringMap<std::vector<std::size_t>> users;
};

} // namespace

std::vector<Doubt> findDoubts(const ParsedFile &file, const Declarations &declarations,
                              const std::vector<const clang::FunctionDecl *> &definitions,
                              const Build &build, const std::vector<Deviation> &deviations) {
  std::vector<Doubt> doubts;
  if (!build.doubt.empty() || llvm::any_of(deviations, [](const Deviation &deviation) {
        return !deviation.differences.empty();
      })) {
    DoubtFinder finder(file, declarations, definitions);
    if (!build.doubt.empty())
      finder.doubtAll({}, build.doubt);
    for (const Deviation &deviation : deviations)
      finder.follow(deviation);
    doubts = std::move(finder.doubts);
  }
  if (!build.unkept.empty())
    for (const clang::FunctionDecl *definition : definitions)
      for (const auto &[construct, location] : constructsIn(file, *definition))
        if (const auto cause = build.unkept.find(construct); cause != build.unkept.end())
          doubts.push_back(
              {declarations.symbolOf(*definition), file.placeOf(location), cause->second});
  return doubts;
}

std::vector<Doubt> findUnknownBuiltins(const model::Program &declared) {
  std::vector<Doubt> doubts;
  for (const model::Function &function : declared.functions)
    for (const model::FunctionId id : function.callees)
      if (const model::Function &callee = declared.functions[id];
          callee.definition == model::Definition::Missing && callee.name.starts_with("__builtin_"))
        doubts.push_back({function.symbol, callee.place, "Clang has no " + callee.name});
  return doubts;
}

} // namespace rbt::instrument
