// Each command declares its options, parses, calls a library and returns its exit status.
#pragma once

#include "CommandLine.h"

#include "rbt/prepare/Prepare.h"
#include "rbt/search/Search.h"

namespace rbt::tools {

int instrumentCommand(CommandLine &line);
int genCommand(CommandLine &line);
int reportCommand(CommandLine &line);
int runCommand(CommandLine &line);
int checkCommand(CommandLine &line);
int exportCommand(CommandLine &line);
int detachCommand(CommandLine &line);
int explainCommand(CommandLine &line);
int acceptCommand(CommandLine &line);
int replayCommand(CommandLine &line);
int initCommand(CommandLine &line);
int justifyCommand(CommandLine &line);

// The steps that more than one command takes.

inline constexpr const char *defaultOut = "rbt-out";

/// -p and --spec. The operands of `parseWithFlags` are the sources and their flags.
void addProjectOptions(CommandLine &line, prepare::Options &options);
/// Those and all that shapes the target.
void addInstrumentOptions(CommandLine &line, prepare::Options &options);
void takeSources(const CommandLine &line, Operands operands, prepare::Options &options);
void instrumentProject(const prepare::Options &options);

/// The options that say how one test runs.
void addExecutionOptions(CommandLine &line, search::Options &options);
/// Those and the options of the search.
void addSearchOptions(CommandLine &line, search::Options &options);
/// Shows progress, and ends early with what was found at Ctrl-C or SIGTERM.
model::Report searchUnits(const search::Options &options);

/// The folder that rbt-instrument wrote, given as itself or as its target.
model::OutFolder existingOutFolder(const std::string &path);
/// One where rbt-gen has run too: the first operand, or the default folder when there is none.
model::OutFolder searchedOutFolder(const std::vector<std::string> &operands);
/// Makes the folder, and keeps other runs out of it until the program ends. It refuses one where
/// rbt would replace the user's own files.
void claimOutFolder(const model::OutFolder &out);

} // namespace rbt::tools
