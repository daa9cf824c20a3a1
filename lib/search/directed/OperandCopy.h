// Inputs made by finding one operand of a comparison in the input, and writing the other there.
#pragma once

#include "Trace.h"

namespace rbt::search {

/// For a numeric evaluation: `from` may be a scalar, a length, or the end of a text.
void copyNumber(const model::ShapeTable &shapes, const generate::Input &input, unsigned kind,
                Word from, Word to, std::vector<Words> &candidates);

/// For strings and blocks of bytes. `from` is sought in any case.
void copyText(const model::ShapeTable &shapes, const generate::Input &input, std::string_view from,
              std::string_view to, std::vector<Words> &candidates);

/// Puts a word in place of each word of the input's texts, and after the last.
void copyKeyword(const model::ShapeTable &shapes, const generate::Input &input,
                 std::string_view keyword, std::vector<Words> &candidates);

} // namespace rbt::search
