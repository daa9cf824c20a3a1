// A checksum, here, is any comparison that holds only while some scalars of the input agree with
// the rest of it. A stated length is one too.
//
//   if (crc16(p, n - 2) != (p[n - 2] << 8 | p[n - 1]))    the last two bytes are the right operand
//   if (crc16(p, n) != 0)                                 each of their bits flips bits of the left
//
// What the code computes is never modelled. A run shows both operands, and the checksum says what
// to write, and where, to make them equal.
#pragma once

#include "../UnitContext.h"

#include <llvm/ADT/SmallVector.h>

namespace rbt::search {

/// The operands of one evaluation. Those of a comparison of bytes are in the texts.
struct Operands {
  Word left = 0;
  Word right = 0;
  std::string leftText;
  std::string rightText;
};

/// How neighbouring scalars spell a number. A place is the index of the first in Input::scalars.
struct Numeral {
  std::uint32_t digits = 1;
  /// Of each scalar.
  std::uint32_t bits = 8;
  bool bigEndian = true;
  /// Empty when each scalar is a digit as it stands.
  std::string_view alphabet;

  /// One more than the greatest number.
  generate::Wide range() const;
  /// None if a scalar is no digit.
  std::optional<Word> read(const generate::Input &input, std::size_t place) const;
  void write(const model::ShapeTable &shapes, const generate::Input &input, std::size_t place,
             Word number, Words &words) const;
};

/// How the number must change for the operands to become equal.
struct Correction {
  enum Kind {
    /// Flip the bits in which the operands differ.
    Copy,
    /// Flip the bits whose effects together cancel that difference, as in a CRC's residue.
    Parity,
    /// Add the operands' difference, times `sign`.
    Sum,
    /// The same in ones' complement.
    EndAroundSum,
    /// As Copy, for operands that are bytes.
    CopyBytes,
  };
  /// Flipping the bits `cause` of the number flips the bits `effect` of `left ^ right`.
  struct Row {
    Word effect = 0;
    Word cause = 0;
  };

  Kind kind = Copy;
  int sign = 1;
  /// No row's effect has the highest bit of an earlier one's.
  std::vector<Row> rows;

  /// The row less what the known rows account for.
  Row reduced(Row row) const;
};

class Checksum {
public:
  enum class Side { Neither, Left, Right };
  using Places = llvm::SmallVector<std::uint32_t, 4>;

  /// In `input`, the atom's evaluation number `ordinal` has its number at `place`.
  Checksum(AtomId atom, std::uint32_t ordinal, const generate::Input &input, std::uint32_t place,
           Numeral numeral, Correction correction);

  /// Where the number of an evaluation may lie in another input, the likeliest place first.
  Places placesIn(const model::ShapeTable &shapes, const generate::Input &input,
                  const Operands &operands, std::uint32_t evaluation) const;
  /// The input in which the operands are equal if the number lies at `place`.
  std::optional<Words> rewritten(const model::ShapeTable &shapes, const generate::Input &input,
                                 std::uint32_t place, const Operands &operands) const;
  void noteSuccess(const generate::Input &input, std::uint32_t place, std::uint32_t evaluation);
  void noteFailure();

  AtomId atom;
  /// The operand that is the number as it stands, by which it can be found anywhere.
  Side stored = Side::Neither;
  /// The number is a length, so it does not depend on what the other scalars are.
  bool isLength = false;
  /// Until then it is on trial, and must find its number by its anchors.
  bool isProven = false;
  std::size_t successes = 0;
  std::size_t failures = 0;

private:
  /// A guess that the number keeps its distance from a landmark of the input.
  struct Anchor {
    std::int64_t offset = 0;
    int votes = 0;
  };
  /// The ends of the input, those of the sequence that held the number, and where each of the
  /// sequence's first elements would point if it were a length.
  static constexpr std::size_t landmarkCount = 12;
  static constexpr int mostCredit = 256;
  using Landmarks = std::array<std::int64_t, landmarkCount>;

  Landmarks landmarksOf(const generate::Input &input) const;
  bool fitsAt(const model::ShapeTable &shapes, const generate::Input &input,
              std::int64_t place) const;
  bool isStoredAt(const generate::Input &input, std::size_t place, const Operands &operands) const;
  Places anchoredPlaces(const model::ShapeTable &shapes, const generate::Input &input,
                        std::uint32_t evaluation) const;

  std::uint32_t ordinal;
  Numeral numeral;
  Correction correction;
  /// An index in Input::containers, or Node::none for a field.
  std::uint32_t sequence;
  std::array<Anchor, landmarkCount> anchors;
  /// Places that no anchor suggests are tried only while mending succeeds often enough.
  int credit = mostCredit;
};

} // namespace rbt::search
