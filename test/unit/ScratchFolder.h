#pragma once

#include "rbt/model/Files.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace rbt {

/// A test with a folder of its own, whose name has a space.
class ScratchFolder : public virtual testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> made;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("rbt test", made));
    root = made.str();
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  std::string write(const std::string &name, const std::string &text = "") const {
    model::writeAtomically(root + "/" + name, text);
    return root + "/" + name;
  }

  std::string root;
};

} // namespace rbt
